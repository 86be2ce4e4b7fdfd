import type { Channel, Key, Version } from "../runtime/types";
import { disturb, erase } from "./erase";
import { announceChange } from "./notify";
import { readStored } from "./stored";

/**
 * Deletes an entry and voids any load under way. It works when Redis is out of memory. If the entry or the
 * call has a version, a tombstone keeps the higher one for the entry's remaining life, and at least 60 s.
 *
 * @param key The entry.
 * @param version The version at which the row changed. Loads of a lower one are then refused.
 * @allowOom
 */
export default function deleteEntry(
  key: Key,
  version: Version | undefined,
  settings: {
    /** The cache's channel. */
    channel: Channel;
  },
): "deleted" {
  const stored = readStored(key);
  erase(key, stored, version, disturb(stored));
  announceChange(key, stored, settings.channel);
  return "deleted";
}
