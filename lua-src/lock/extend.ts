import { now } from "../runtime/clock";
import type { Count, Key, Lifetime, Token } from "../runtime/types";
import { holds, readLock, writeLock } from "./record";

/**
 * Makes a running lease last at least `ttl` from now. A lease that has ended is never revived, even when
 * the lock is free: another holder may have come and gone.
 *
 * @param fence The fence of the grant to extend.
 * @allowOom
 */
export default function extend(
  lock: Key,
  owner: Token,
  fence: Count,
  ttl: Lifetime,
): "extended" | "not-held" {
  const state = readLock(lock);
  if (state === undefined || !holds(state, owner) || state.fence !== fence) return "not-held";
  state.ends = Math.max(state.ends, now() + ttl);
  writeLock(lock, state);
  return "extended";
}
