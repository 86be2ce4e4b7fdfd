// All that waits goes through here. Test runners replace the global timers, but Redis's clock goes on, so
// these are taken from Node.js itself as the module loads.
import { performance } from "node:perf_hooks";
import timers from "node:timers";
import { detached, onAbort } from "./context";
import { ignore } from "./errors";

/** Jest and Vitest may have faked it even before that. Their fakes lead to a clock, which keeps what it replaced. */
function genuine<Owner, Name extends keyof Owner & string>(owner: Owner, name: Name): Owner[Name] {
  const { clock } = owner[name] as { clock?: Record<string, Owner[Name]> };
  return clock?.[`_${name}`] ?? owner[name];
}

export const setImmediate = genuine(timers, "setImmediate");
export const setTimeout = genuine(timers, "setTimeout");
export const clearTimeout = genuine(timers, "clearTimeout");
export const nextTick = genuine(process, "nextTick").bind(process);
const realDateNow = genuine(globalThis, "Date").now;

/** `embedded()` puts clocks here that follow a test runner's. */
export const clocks = { monotonic: (): number => performance.now(), wall: realDateNow };

/** Milliseconds on the monotonic clock, which all deadlines go by. */
export function monotonic(): number {
  return clocks.monotonic();
}

/** Consulted wherever trust runs out, since the monotonic clock stands still in a suspended machine. */
export function wallClock(): number {
  return clocks.wall();
}

/** Lets timers and sockets have their turn. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** The pause after `failures` earlier ones. It is shortened at random, so that processes do not retry in step. */
export function backOff(failures: number, first: number, longest: number): number {
  return Math.min(first * 2 ** failures, longest) * (0.75 + Math.random() / 4);
}

/** Something with a deadline. Start `due` at `Infinity` and `place` at -1; only the scheduler changes them. */
export interface Task {
  due: number;
  place: number;
  /** For `embedded()`: a caller's promise hangs on it, or it is the next step of what a caller began. Else housekeeping. */
  readonly serves?: "caller" | "work" | "nobody";
  /** Runs once for each `schedule`, in no caller's context. Must not throw. */
  onDue(now: number): void;
  /** Runs in its place if the instance closes first. */
  onClose?(): void;
}

const LONGEST_SLEEP = 1000;

/** One timer for all deadlines: a timer for each call would cost a sixth of the throughput. */
export class Scheduler {
  /** How many of the process's schedulers are not closed. */
  static open = 0;
  /** The first `sorted` form a heap. The rest join it only when the timer rings, and most are cancelled before. */
  protected readonly tasks: Task[] = [];
  private sorted = 0;
  private timer: NodeJS.Timeout | undefined;
  private wakesAt = Infinity;
  /** What a running task schedules waits for the next wake-up, or it could run for ever. */
  private earliest = -Infinity;
  private closed = false;

  constructor() {
    Scheduler.open++;
  }

  /** Adds a task, or moves it. */
  schedule(task: Task, due: number): void {
    if (this.closed) {
      nextTick(() => task.onClose?.());
      return;
    }
    task.due = Math.max(due, this.earliest);
    if (task.place < 0) task.place = this.tasks.push(task) - 1;
    else if (task.place < this.sorted) this.settle(task, task.place);
    if (task.due < this.wakesAt) this.wakeAt(task.due);
  }

  /** `schedule`, unless the task is due sooner already. */
  scheduleBy(task: Task, due: number): void {
    if (due < task.due) this.schedule(task, due);
  }

  cancel(task: Task): void {
    if (task.place < 0) return;
    const { tasks } = this;
    let gap = task.place;
    if (gap < this.sorted) {
      const lastSorted = tasks[--this.sorted] as Task;
      if (lastSorted !== task) this.settle(lastSorted, gap);
      gap = this.sorted;
    }
    const last = tasks.pop() as Task;
    if (gap < tasks.length) tasks[(last.place = gap)] = last;
    task.place = -1;
    task.due = Infinity;
  }

  after(delay: number, action: () => void): Timer {
    const timer = new Timer(this, action);
    timer.ringWithin(delay);
    return timer;
  }

  every(period: number, action: () => void): Timer {
    const timer = this.after(period, () => {
      timer.ringWithin(period);
      action();
    });
    return timer;
  }

  /** Resolves to `false`, and early, if the signal aborts or the instance closes. */
  async sleep(duration: number, signal?: AbortSignal): Promise<boolean> {
    if (signal?.aborted) return false;
    const pause = new Pause(this, signal ? "work" : "caller");
    const unlisten = signal && onAbort(signal, () => pause.endWithin(0));
    const open = await pause.wait(duration);
    unlisten?.();
    return open && !signal?.aborted;
  }

  /** Runs an action once this turn of the event loop has handled its sockets. */
  afterTurn(action: () => void): void {
    setImmediate(action);
  }

  close(): void {
    if (!this.closed) Scheduler.open--;
    this.closed = true;
    clearTimeout(this.timer);
    for (let task = this.tasks.at(-1); task; task = this.tasks.at(-1)) {
      this.cancel(task);
      task.onClose?.();
    }
  }

  protected wakeAt(due: number): void {
    const now = monotonic();
    const delay = Math.min(Math.max(Math.ceil(due - now), 1), LONGEST_SLEEP);
    clearTimeout(this.timer);
    this.wakesAt = Math.min(due, now + delay);
    this.timer = detached(() => setTimeout(this.wake, delay));
  }

  protected readonly wake = (): void => {
    const now = monotonic();
    this.wakesAt = -Infinity;
    this.earliest = now + 0.001;
    for (let task = this.first(); task && task.due <= now; task = this.first()) {
      this.cancel(task);
      task.onDue(now);
    }
    this.wakesAt = Infinity;
    this.earliest = -Infinity;
    const next = this.first();
    if (next) this.wakeAt(next.due);
  };

  /** The task that is due soonest. */
  protected first(): Task | undefined {
    const { tasks } = this;
    while (this.sorted < tasks.length) this.settle(tasks[this.sorted] as Task, this.sorted++);
    return tasks[0];
  }

  /** Puts a task into the heap, starting from the free place `at`. */
  private settle(task: Task, at: number): void {
    const { tasks: heap, sorted } = this;
    while (at > 0) {
      const parent = heap[(at - 1) >> 1] as Task;
      if (parent.due <= task.due) break;
      heap[(parent.place = at)] = parent;
      at = (at - 1) >> 1;
    }
    for (let next = 2 * at + 1; next < sorted; next = 2 * at + 1) {
      if (next + 1 < sorted && (heap[next + 1] as Task).due < (heap[next] as Task).due) next++;
      const child = heap[next] as Task;
      if (child.due >= task.due) break;
      heap[(child.place = at)] = child;
      at = next;
    }
    heap[(task.place = at)] = task;
  }
}

/** Runs an action at the earliest time asked for. */
export class Timer implements Task {
  due = Infinity;
  place = -1;

  constructor(
    private readonly scheduler: Scheduler,
    readonly onDue: (now: number) => void,
  ) {}

  ringBy(due: number): void {
    this.scheduler.scheduleBy(this, due);
  }

  ringWithin(delay: number): void {
    this.ringBy(monotonic() + delay);
  }

  clear(): void {
    this.scheduler.cancel(this);
  }
}

/** A wait that can be cut short. */
export class Pause implements Task {
  due = Infinity;
  place = -1;
  private resume: (open: boolean) => void = ignore;

  constructor(
    private readonly scheduler: Scheduler,
    readonly serves: Task["serves"] = "work",
  ) {}

  /** Resolves to `false` if the instance closes first. */
  wait(duration: number): Promise<boolean> {
    return new Promise((resolve) => {
      this.resume = resolve;
      this.scheduler.schedule(this, monotonic() + duration);
    });
  }

  endWithin(duration: number): void {
    if (this.place >= 0) this.scheduler.scheduleBy(this, monotonic() + duration);
  }

  onDue(): void {
    this.resume(true);
  }

  onClose(): void {
    this.resume(false);
  }
}
