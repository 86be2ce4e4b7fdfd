// Filling, setting and deleting an entry, for the batch scripts and the one-key scripts alike.
// A change is published before it is made. Nobody can tell, and a user who may not publish then writes nothing.
import { publish } from "../runtime/publish";
import { redis, type ErrorReply } from "../runtime/redis";
import type { Channel, Instant, Key, Millis } from "../runtime/types";
import { disturb, erase } from "./erase";
import { glance, HEAD, isQuietLease, isPlain, olderUntil } from "./glance";
import { wakeWaiters } from "./notify";
import { isHeldBy } from "./record";
import { store, type StoreSettings } from "./store";
import { readStored, storedIn, versionOf } from "./stored";
import { isOlder } from "./versions";

export interface FillSettings extends StoreSettings {
  /** A lease older than this is void: the time at which the node started from a snapshot, or 0. */
  notBefore: Instant;
}

// Keys that were claimed together hold the same record, which is then examined once.
let knownLease = "";
let knownToken = "";

export function fillEntry(
  key: Key,
  lease: string,
  payload: string,
  ttl: number,
  version: string | undefined,
  tags: string | undefined,
  settings: FillSettings,
): Millis | "lost" | "older" {
  const raw = redis.pcall("GET", key);
  if (raw !== knownLease || lease !== knownToken) {
    if (typeof raw !== "string" || !isQuietLease(raw, lease, settings.notBefore)) {
      return fillOver(key, raw, lease, payload, ttl, version, tags, settings);
    }
    knownLease = raw;
    knownToken = lease;
  }
  return store(key, undefined, 0, payload, ttl, version, tags, settings);
}

/** @rare */
function fillOver(
  key: Key,
  raw: string | false | ErrorReply,
  lease: string,
  payload: string,
  ttl: number,
  version: string | undefined,
  tags: string | undefined,
  settings: FillSettings,
): Millis | "lost" | "older" {
  const stored = storedIn(key, raw);
  const floor = versionOf(stored);
  if (version !== undefined && floor !== undefined && isOlder(version, floor)) return "older";
  const held = stored.lease;
  if (held === undefined || !isHeldBy(held, lease) || held.since < settings.notBefore) return "lost";
  const freshFor = store(key, floor, stored.entry?.versionUntil ?? 0, payload, ttl, version, tags, settings);
  wakeWaiters(key, stored, settings.channel);
  return freshFor;
}

export function setEntry(
  key: Key,
  payload: string,
  ttl: number,
  version: string | undefined,
  tags: string | undefined,
  settings: StoreSettings,
): "stored" | "not-newer" {
  // Also when it is not newer: a load may have stored this version after an eviction, and a fill tells no memory tier.
  publish(settings.channel, key);
  const head = glance(key, HEAD);
  let until = 0;
  if (!isPlain(head)) {
    until = version === undefined ? -1 : olderUntil(head, version);
    if (until < 0) return setOver(key, payload, ttl, version, tags, settings);
  }
  store(key, version, until, payload, ttl, version, tags, settings);
  return "stored";
}

/** @rare */
function setOver(
  key: Key,
  payload: string,
  ttl: number,
  version: string | undefined,
  tags: string | undefined,
  settings: StoreSettings,
): "stored" | "not-newer" {
  const stored = readStored(key);
  const floor = versionOf(stored);
  // A value that came without a version may be older than the floor, so the floor's own value replaces it.
  const replaces = version === floor && stored.entry?.unversioned === true;
  if (version !== undefined && floor !== undefined && !isOlder(floor, version) && !replaces)
    return "not-newer";
  if (stored.writers !== undefined) erase(key, stored, version, disturb(stored));
  else store(key, floor, stored.entry?.versionUntil ?? 0, payload, ttl, version, tags, settings);
  wakeWaiters(key, stored, settings.channel);
  return "stored";
}

export function removeEntry(key: Key, version: string | undefined, channel: Channel): void {
  publish(channel, key);
  if (version === undefined && isPlain(glance(key, HEAD))) redis.call("DEL", key);
  else removeOver(key, version, channel);
}

/** @rare */
function removeOver(key: Key, version: string | undefined, channel: Channel): void {
  const stored = readStored(key);
  erase(key, stored, version, disturb(stored));
  wakeWaiters(key, stored, channel);
}
