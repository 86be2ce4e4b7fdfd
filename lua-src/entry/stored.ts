// Reading an entry's key, and writing it back.
import { asVersion } from "../runtime/arguments";
import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { readEntry, readLease, type Entry, type Lease } from "./record";
import { readWriters, writeWriters, type Writer, type Writers } from "./writers";

/** What a key holds. A lease and writers never stand together. */
export interface Stored {
  /** The entry's record without the header of a lease or of writers, or "". */
  record: string;
  entry?: Entry;
  lease?: Lease;
  /** Only those whose time has not run out. */
  writers?: Writers;
  /** The key holds garbage, another Redis type or an unknown format. */
  unreadable?: boolean;
}

export function readStored(key: Key): Stored {
  const raw = redis.pcall("GET", key);
  if (raw === false) return { record: "" };
  if (isError(raw)) {
    // TYPE raises the error again if the cause was a missing permission for the key.
    redis.call("TYPE", key);
    return { record: "", unreadable: true };
  }
  const lease = readLease(raw);
  const marked = lease === undefined ? readWriters(raw) : undefined;
  const record = lease?.rest ?? marked?.rest ?? raw;
  const writers = marked === undefined ? undefined : stillWriting(marked);
  if (record === "" && raw !== "") return { record, lease, writers };
  const entry = readEntry(record);
  return entry === undefined ? { record: "", unreadable: true } : { record, entry, lease, writers };
}

function stillWriting(writers: Writers): Writers | undefined {
  const members: Writer[] = [];
  for (const writer of writers.members) if (writer.expiresAt > now()) members.push(writer);
  writers.members = members;
  return members.length > 0 ? writers : undefined;
}

export function writerNamed(stored: Stored, token: string): Writer | undefined {
  if (stored.writers === undefined) return undefined;
  for (const writer of stored.writers.members) if (writer.token === token) return writer;
  return undefined;
}

/** The version that a write must not fall below, if one still binds. */
export function versionOf(stored: Stored): string | undefined {
  const entry = stored.entry;
  // Text that is no version would outrank every real one, and outlive deletes.
  return entry !== undefined && entry.version !== "" && entry.versionUntil > now()
    ? asVersion(entry.version)
    : undefined;
}

/** How long the key must live for its entry to keep its life, and for a header to last `atLeast`. */
export function lifeFor(key: Key, stored: Stored, atLeast: number): string {
  return digits(stored.record === "" ? atLeast : Math.max(atLeast, redis.call("PTTL", key)));
}

export function saveWriters(key: Key, writers: Writers, leaseFor: number): void {
  redis.call("SET", key, writeWriters(writers), "PX", digits(Math.max(leaseFor, redis.call("PTTL", key))));
}

/** Leaves the entry as it was before its lease. */
export function dropLease(key: Key, stored: Stored): void {
  if (stored.record === "") redis.call("DEL", key);
  else redis.call("SET", key, stored.record, "KEEPTTL");
}
