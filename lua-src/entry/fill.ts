import { redis } from "../runtime/redis";
import type { Bytes, Instant, Key, Label, Lifetime, Millis, Token, Version } from "../runtime/types";
import { wakeWaiters } from "./notify";
import { isBareLease } from "./record";
import { store, type StoreSettings } from "./store";
import { NOTHING, storedIn, versionOf } from "./stored";
import { isOlder } from "./versions";

interface FillSettings extends StoreSettings {
  /** A lease older than this is void: the time at which the node started from a snapshot, or 0. */
  notBefore: Instant;
}

// Keys that were claimed together hold the same record, which is then examined once.
let bareLease = "";
let bareToken = "";

/**
 * Stores a loaded value, but only under the lease that the load began with. Any change to the entry voids
 * the lease, so a slow load cannot put an old value back.
 *
 * - A number: stored, and fresh for that many milliseconds.
 * - `lost`: not stored. The value may go to callers who asked while the lease held, and to nobody else.
 * - `older`: not stored, and not to be returned. The lease stays, so load again.
 *
 * @param key The entry.
 * @param lease The token given to `getOrClaim`.
 * @param payload The encoded value. Empty or `null` means "not found".
 * @param ttl The longest time that the value is fresh.
 * @param version The value's version. It may equal the stored one.
 * @param tags The tokens of the entry's tags, as read before the load.
 */
export default function fill(
  key: Key,
  lease: Token,
  payload: Bytes,
  ttl: Lifetime,
  version: Version | undefined,
  tags: Label | undefined,
  settings: FillSettings,
): Millis | "lost" | "older" {
  const raw = redis.pcall("GET", key);
  const known = raw === bareLease && lease === bareToken;
  if (known || (typeof raw === "string" && isBareLease(raw, lease, settings.notBefore))) {
    bareLease = raw;
    bareToken = lease;
    return store(key, NOTHING, payload, ttl, version, tags, settings);
  }
  const stored = storedIn(key, raw);
  const floor = versionOf(stored);
  if (version !== undefined && floor !== undefined && isOlder(version, floor)) return "older";
  const held = stored.lease;
  if (held?.token !== lease || held.since < settings.notBefore) return "lost";
  const freshFor = store(key, stored, payload, ttl, version, tags, settings);
  wakeWaiters(key, stored, settings.channel);
  return freshFor;
}
