import { now } from "../runtime/clock";
import { publish } from "../runtime/publish";
import type { Bytes, Instant, Key, Label, Lifetime, Version } from "../runtime/types";
import { disturb, erase } from "./erase";
import { announceChange } from "./notify";
import { store, type StoreSettings } from "./store";
import { readStored, versionOf } from "./stored";
import { isOlder } from "./versions";

interface SetSettings extends StoreSettings {
  /** The write is refused after this time, so that it cannot land after its caller has given up. */
  deadline: Instant | undefined;
}

/**
 * Stores a value and voids any load under way. With a version it is write-if-newer: only a version above
 * that of the entry or its tombstone is stored, compared exactly to 64 bits.
 *
 * During a write-through the value is accepted but not kept, as the database may yet change.
 *
 * @param key The entry.
 * @param payload The encoded value. Empty or `null` means "not found".
 * @param ttl The longest time that the value is fresh.
 * @param version The value's version.
 * @param tags The current tokens of the entry's tags.
 */
export default function set(
  key: Key,
  payload: Bytes,
  ttl: Lifetime,
  version: Version | undefined,
  tags: Label | undefined,
  settings: SetSettings,
): "stored" | "not-newer" | "late" {
  if (settings.deadline !== undefined && now() > settings.deadline) return "late";
  const stored = readStored(key);
  const floor = versionOf(stored);
  if (version !== undefined && floor !== undefined && !isOlder(floor, version)) {
    // A load may have stored this version after an eviction, and a fill tells no memory tier.
    publish(settings.channel, key);
    return "not-newer";
  }
  if (stored.writers === undefined) store(key, stored, payload, ttl, version, tags, settings);
  else erase(key, stored, version, disturb(stored));
  announceChange(key, stored, settings.channel);
  return "stored";
}
