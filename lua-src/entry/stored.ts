// Reading an entry's key, and writing it back.
import { asVersion } from "../runtime/arguments";
import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis, type ErrorReply } from "../runtime/redis";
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

// These two are never changed, so that all keys can share them.
export const NOTHING: Stored = { record: "" };
const UNREADABLE: Stored = { record: "", unreadable: true };

export function readStored(key: Key): Stored {
  return storedIn(key, redis.pcall("GET", key));
}

/** `raw` is the reply to a `GET` of the key. */
export function storedIn(key: Key, raw: string | false | ErrorReply): Stored {
  if (raw === false) return NOTHING;
  if (isError(raw)) {
    // TYPE raises the error again if the cause was a missing permission for the key.
    redis.call("TYPE", key);
    return UNREADABLE;
  }
  const entry = readEntry(raw);
  if (entry !== undefined) return { record: raw, entry };
  const lease = readLease(raw);
  if (lease !== undefined) return withEntry({ record: lease.rest, lease });
  const writers = readWriters(raw);
  return writers === undefined
    ? UNREADABLE
    : withEntry({ record: writers.rest, writers: stillWriting(writers) });
}

function withEntry(stored: Stored): Stored {
  if (stored.record === "") return stored;
  stored.entry = readEntry(stored.record);
  return stored.entry === undefined ? UNREADABLE : stored;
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
