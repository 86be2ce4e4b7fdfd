import type { Caches } from "./cache/caches";
import type { Core } from "./core/core";
import { invalid } from "./input/invalid";
import type { Locks } from "./lock/locks";
import type { Origins } from "./origin/origins";

/** What the package's other entry points need of an instance, and its users do not. */
export interface Internals {
  readonly core: Core;
  readonly caches: Caches;
  readonly locks: Locks;
  readonly origins: Origins;
}

export const internals = new WeakMap<object, Internals>();

export function internalsOf(bw: unknown): Internals {
  const found = internals.get(bw as object);
  if (!found) throw invalid("bw", "the result of createBreakwater(...)", bw);
  return found;
}
