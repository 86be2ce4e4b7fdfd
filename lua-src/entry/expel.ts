import type { Instant, Key } from "../runtime/types";
import { erase } from "./erase";
import { TOMBSTONE } from "./record";
import { readStored } from "./stored";

/**
 * Deletes an entry if it was filled before its node started from a snapshot. Readers already ignore such
 * entries; removing them keeps a replica, which cannot tell them from the rest, from serving them later.
 *
 * @param key The entry.
 * @allowOom
 */
export default function expel(
  key: Key,
  settings: {
    /** When the node started. */
    notBefore: Instant;
  },
): "expelled" | "kept" {
  const stored = readStored(key);
  const entry = stored.entry;
  if (entry === undefined || entry.kind === TOMBSTONE || entry.filledAt >= settings.notBefore) return "kept";
  erase(key, stored, undefined, stored.writers);
  return "expelled";
}
