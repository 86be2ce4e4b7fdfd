import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { TOMBSTONE, VALUE, writeEntry } from "./record";
import { versionOf, type Stored } from "./stored";
import { isOlder } from "./versions";
import { writeWriters, type Writers } from "./writers";

const SHORTEST_TOMBSTONE = 60000;

/** Removes the value and voids the lease. What stays is the highest version, and the mark of `writers`. */
export function erase(
  key: Key,
  before: Stored,
  version: string | undefined,
  writers: Writers | undefined,
): void {
  const kept = versionOf(before);
  const highest = version === undefined || (kept !== undefined && isOlder(version, kept)) ? kept : version;
  let record = "";
  let endsAt = 0;
  if (highest !== undefined) {
    endsAt = tombstoneEnd(key, before, version !== undefined);
    record = writeEntry({
      kind: TOMBSTONE,
      filledAt: now(),
      freshFor: 0,
      schema: "",
      tags: "",
      version: highest,
      versionUntil: endsAt,
      payload: "",
    });
  }
  if (writers !== undefined) {
    writers.rest = record;
    record = writeWriters(writers);
    for (const writer of writers.members) endsAt = Math.max(endsAt, writer.expiresAt);
  }
  if (record === "") redis.call("DEL", key);
  else overwrite(key, record, digits(endsAt - now()));
}

/** Only a new version or a deleted value starts a tombstone's life; deleting again does not extend it. */
function tombstoneEnd(key: Key, before: Stored, versionGiven: boolean): number {
  const keptUntil = before.entry?.versionUntil ?? 0;
  if (before.entry?.kind === VALUE) return now() + Math.max(SHORTEST_TOMBSTONE, redis.call("PTTL", key));
  return versionGiven ? Math.max(keptUntil, now() + SHORTEST_TOMBSTONE) : keptUntil;
}

/** A write that also works when Redis is out of memory, where `SET` is allowed only after a `DEL`. */
export function overwrite(key: Key, record: string, life: string): void {
  // DEL is not the first resort: in a migrating slot, a deleted key cannot be written again.
  if (!isError(redis.pcall("SET", key, record, "PX", life))) return;
  redis.call("DEL", key);
  redis.call("SET", key, record, "PX", life);
}

/** The writers that a change by somebody else leaves behind. */
export function disturb(before: Stored): Writers | undefined {
  if (before.writers !== undefined) before.writers.disturbed = true;
  return before.writers;
}
