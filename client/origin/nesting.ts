import { AsyncLocalStorage } from "node:async_hooks";

/** A running loader that gives up its permit while it waits for the cache. */
export interface Tracked {
  during<T>(call: Promise<T>): Promise<T>;
}

// One for the whole process, since a loader may call a cache of another origin or instance.
// On Node 20 it triples the cost of every await while enabled, so it is on only while a loader is tracked.
const current = new AsyncLocalStorage<Tracked | undefined>();
let tracked = 0;

/** Makes the loader that awaits `call`, if it is tracked, do so without its permit. */
export function yieldPermit<T>(call: Promise<T>): Promise<T> {
  return tracked === 0 ? call : (current.getStore()?.during(call) ?? call);
}

/** Starts a loader whose cache calls reach `loader`, until the matching `stopTracking()`. */
export function startTracked<T>(loader: Tracked, task: { start(): T }): T {
  tracked++;
  return current.run(loader, () => task.start());
}

export function stopTracking(): void {
  if (--tracked === 0) current.disable();
}

/** Starts a loader that must not be mistaken for the tracked one that asked for it. */
export function startUntracked<T>(task: { start(): T }): T {
  return tracked === 0 ? task.start() : current.run(undefined, () => task.start());
}
