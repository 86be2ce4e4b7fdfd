import { now } from "../runtime/clock";
import { redis } from "../runtime/redis";
import type { Channel, Key, Millis, Token } from "../runtime/types";
import { wakeWaiters } from "./notify";
import { VALUE, writeLease } from "./record";
import { dropLease, readStored } from "./stored";

/**
 * Gives up a lease after a failed load, and wakes its waiters. If the entry has an old value, callers who
 * may be served it start no new load for the length of the back-off.
 *
 * @param key The entry.
 * @param lease The token given to `getOrClaim`.
 * @param backOff How long to spare the origin. 0 for not at all.
 * @allowOom
 */
export default function abandon(
  key: Key,
  lease: Token,
  backOff: Millis,
  settings: {
    /** The cache's channel. */
    channel: Channel;
  },
): "abandoned" | "lost" {
  const stored = readStored(key);
  const held = stored.lease;
  if (held?.token !== lease) return "lost";
  if (backOff > 0 && stored.entry?.kind === VALUE) {
    const failed = {
      token: lease,
      since: held.since,
      expiresAt: now() + backOff,
      state: "f",
      rest: held.rest,
    };
    redis.call("SET", key, writeLease(failed), "KEEPTTL");
  } else {
    dropLease(key, stored);
  }
  wakeWaiters(key, stored, settings.channel);
  return "abandoned";
}
