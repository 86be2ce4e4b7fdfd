import { redis } from "../runtime/redis";
import type { Channel, Key, Token } from "../runtime/types";
import { handOver } from "./hand-over";
import { leave, placeOf } from "./queue";
import { heldAlone, holds, parseLock, readRecord, writeLock } from "./record";

interface ReleaseSettings {
  /** Where the next waiter's turn is announced: the channel given to `lock.acquire`. */
  channel: Channel;
}

/**
 * Gives up whatever an owner has: the lock, a turn that it has not picked up, or a place in the queue.
 * The lock goes to the first waiter. A holder that ran late cannot free its successor's lock.
 *
 * @returns `released`: the lease was still running. `left`: the owner was waiting. `not-held`: neither.
 * @allowOom
 */
export default function release(
  lock: Key,
  owner: Token,
  settings: ReleaseSettings,
): "released" | "left" | "not-held" {
  const text = readRecord(lock);
  if (text !== false && heldAlone(text, owner)) {
    redis.call("DEL", lock);
    return "released";
  }
  const state = parseLock(text);
  if (state === undefined) return "not-held";
  if (state.owner === owner) {
    const verdict = holds(state, owner) ? "released" : state.phase === "offered" ? "left" : "not-held";
    handOver(lock, state, settings.channel);
    writeLock(lock, state);
    return verdict;
  }
  const place = placeOf(state, owner);
  if (place < 0) return "not-held";
  leave(state, place);
  writeLock(lock, state);
  return "left";
}
