import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis } from "../runtime/redis";
import type { Bytes, Instant, Key, Label, Lifetime, Millis, Share, Token } from "../runtime/types";
import { answers, NOT_FOUND, refreshAt, writeLease, type Lease } from "./record";
import { lifeFor, readStored, storedIn, type Stored } from "./stored";

type Reply =
  | [verdict: "fresh" | "not-found" | "stale" | "refresh" | "load", record: Bytes, tags: Label]
  | [verdict: "load" | "repair" | "writing"]
  | [verdict: "wait", record: Bytes, tags: Label, holder: Token, timeLeft: Millis];

const LOAD: Reply = ["load"];

// Keys that are claimed under one token get the same record.
let bareToken = "";
let bareLease = "";
let bareLife = "";

/**
 * Reads an entry, and gives its lease to the one caller who should load it.
 *
 * - `fresh`, `not-found`, `stale`: answer with the record.
 * - `refresh`: answer with the record; you hold the lease, so load in the background and fill.
 * - `load`: you hold the lease; load and fill. `repair` is the same, where the key held something unreadable.
 * - `wait`: another caller loads. Ask again when woken, or after `timeLeft`.
 * - `writing`: a write-through is under way. Ask again when woken, or load without filling.
 *
 * With `load` and `wait`, a record is an old value to serve if the load fails. Check `tags` before using
 * any record; if one is dead, ask again with `ignore`.
 *
 * @param key The entry.
 * @param lease The token under which you would load. Different keys may share one.
 * @param ignore The fill time of a record to treat as missing: its tag is dead, or it cannot be decoded.
 * @allowOom
 */
export default function getOrClaim(
  key: Key,
  lease: Token,
  ignore: Instant | undefined,
  settings: {
    /** How long the lease lasts unless it is renewed. */
    leaseFor: Lifetime;
    /** A record with another schema counts as missing. */
    schema: Label | undefined;
    /** How long past its freshness a value is served while it is refreshed. */
    staleWhileRevalidate: Millis;
    /** How long past its freshness a value is served when loads fail. */
    staleIfError: Millis;
    /** The share of a value's freshness after which it is refreshed. 0 is off. */
    refreshAhead: Share;
    /** Older records and leases count as missing: the time at which the node started from a snapshot, or 0. */
    notBefore: Instant;
  },
): Reply {
  if (lease !== bareToken) {
    bareToken = lease;
    bareLease = writeLease(newLease(lease, settings.leaseFor, ""));
    bareLife = digits(settings.leaseFor);
  }
  // An absent key is read and claimed in one step. Out of memory, and before Redis 7, this is refused.
  const raw = redis.pcall("SET", key, bareLease, "NX", "GET", "PX", bareLife);
  if (raw === false) return LOAD;
  const stored = typeof raw === "string" ? storedIn(key, raw) : readStored(key);
  if (stored.writers !== undefined) return ["writing"];
  const { entry, record } = stored;
  const other = stored.lease;
  const held =
    other !== undefined &&
    other.token !== lease &&
    other.expiresAt > now() &&
    other.since >= settings.notBefore;
  let old = "";
  let tags = "";
  if (
    entry !== undefined &&
    entry.filledAt !== ignore &&
    answers(entry, settings.schema ?? "", settings.notBefore)
  ) {
    const overdue = now() - entry.filledAt - entry.freshFor;
    if (entry.kind === NOT_FOUND) {
      if (overdue < 0) return ["not-found", record, entry.tags];
    } else if (overdue < settings.staleWhileRevalidate) {
      const due = !held && now() >= refreshAt(entry, settings.refreshAhead);
      if (due && tryLease(key, stored, newLease(lease, settings.leaseFor, record), settings.leaseFor)) {
        return ["refresh", record, entry.tags];
      }
      return [overdue < 0 ? "fresh" : "stale", record, entry.tags];
    } else if (overdue < settings.staleIfError) {
      if (held && other.state === "f") return ["stale", record, entry.tags];
      old = record;
      tags = entry.tags;
    }
  }
  if (held && other.state !== "f") {
    if (other.state !== "w") {
      other.state = "w";
      // Out of memory the mark is not set, which costs the waiter a poll.
      redis.pcall("SET", key, writeLease(other), "KEEPTTL");
    }
    return ["wait", old, tags, other.token, other.expiresAt - now()];
  }
  const claimed = newLease(lease, settings.leaseFor, record);
  if (other?.state === "w") claimed.state = "w";
  redis.call("SET", key, writeLease(claimed), "PX", lifeFor(key, stored, settings.leaseFor));
  if (stored.unreadable === true) return ["repair"];
  return old === "" ? LOAD : ["load", old, tags];
}

function newLease(token: string, leaseFor: number, rest: string): Lease {
  return { token, since: now(), expiresAt: now() + leaseFor, state: "h", rest };
}

/** Out of memory nobody refreshes, and the value is still served. */
function tryLease(key: Key, stored: Stored, lease: Lease, leaseFor: number): boolean {
  return !isError(redis.pcall("SET", key, writeLease(lease), "PX", lifeFor(key, stored, leaseFor)));
}
