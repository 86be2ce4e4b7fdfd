// Reading an entry and taking its lease.
import { now, nowDigits } from "../runtime/clock";
import { cut, digits, find } from "../runtime/native";
import { isError, redis, type ErrorReply } from "../runtime/redis";
import type { Bytes, Instant, Key, Label, Lifetime, Millis, Share, Token } from "../runtime/types";
import { freshFrom } from "./glance";
import {
  answers,
  isHeldBy,
  LEASE_KEPT,
  LEASED,
  NOT_FOUND,
  refreshAt,
  writeLease,
  type Lease,
} from "./record";
import { lifeFor, readStored, storedIn, type Stored } from "./stored";

export interface ClaimSettings {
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
}

export type ClaimReply =
  | [verdict: "fresh" | "not-found" | "stale" | "refresh" | "load", record: Bytes, tags: Label]
  | [verdict: "load" | "repair" | "writing"]
  | [verdict: "wait", record: Bytes, tags: Label, holder: Token, timeLeft: Millis];

export type InheritedReply = [verdict: "refresh" | "load", record: Bytes, tags: Label, lease: Token];

/**
 * What happens to the token of a lease that has lapsed. `replace`: the caller's own takes its place, so the slow load
 * is lost. `inherit`: it stays, and the caller is told to use it. `join`: the caller's own is added, and both are good.
 */
export type TakeOver = "replace" | "inherit" | "join";

export const LOAD: ClaimReply = ["load"];
const LONGEST_HOLDERS = 1000;

/** The record of a new lease on an absent key. */
export function bareLease(token: string, leaseFor: number): string {
  return LEASED + token + "," + nowDigits() + "," + digits(now() + leaseFor) + ",h|";
}

/** Except under `replace`, a lease's record outlasts its lapse. */
export function leaseLife(leaseFor: number, takeOver: TakeOver): number {
  return takeOver === "replace" ? leaseFor : leaseFor + LEASE_KEPT;
}

// Keys that are claimed under one token get the same record.
let bareToken = "";
let bareRecord = "";
let bareLife = "";

export function readOrClaim(
  key: Key,
  lease: string,
  ignore: number | undefined,
  settings: ClaimSettings,
  takeOver: TakeOver,
): ClaimReply | InheritedReply {
  if (lease !== bareToken) {
    bareToken = lease;
    bareRecord = bareLease(lease, settings.leaseFor);
    if (bareLife === "") bareLife = digits(leaseLife(settings.leaseFor, takeOver));
  }
  // An absent key is read and claimed in one step. Out of memory, and before Redis 7, this is refused.
  const raw = redis.pcall("SET", key, bareRecord, "NX", "GET", "PX", bareLife);
  if (raw === false) return LOAD;
  if (ignore === undefined && typeof raw === "string") {
    const start = freshFrom(raw, settings.schema ?? "", settings.refreshAhead, settings.notBefore);
    if (start > 0) return [cut(raw, 0, 2) === NOT_FOUND ? "not-found" : "fresh", raw, ""];
  }
  return claimOver(key, raw, lease, ignore, settings, takeOver);
}

/** @rare */
function claimOver(
  key: Key,
  raw: string | { ok: "OK" } | ErrorReply,
  lease: string,
  ignore: number | undefined,
  settings: ClaimSettings,
  takeOver: TakeOver,
): ClaimReply | InheritedReply {
  const stored = typeof raw === "string" ? storedIn(key, raw) : readStored(key);
  return claimStored(key, stored, lease, ignore, settings, takeOver);
}

export function claimStored(
  key: Key,
  stored: Stored,
  lease: string,
  ignore: number | undefined,
  settings: ClaimSettings,
  takeOver: TakeOver,
): ClaimReply | InheritedReply {
  if (stored.writers !== undefined) return ["writing"];
  const { entry, record } = stored;
  const life = leaseLife(settings.leaseFor, takeOver);
  const other = stored.lease;
  const trusted = other !== undefined && other.since >= settings.notBefore;
  const foreign = trusted && !isHeldBy(other, lease);
  const held = foreign && other.expiresAt > now();
  // No change has come since that lease was taken, or its record would be gone. So its load is as good as ours.
  const inherited = foreign && takeOver === "inherit" ? firstHolder(other) : undefined;
  let holders = trusted && (!foreign || takeOver === "inherit") ? other.token : lease;
  if (foreign && takeOver === "join") holders = withHolder(other, lease);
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
      if (due && tryLease(key, stored, newLease(holders, settings.leaseFor, record), life)) {
        return inherited === undefined
          ? ["refresh", record, entry.tags]
          : ["refresh", record, entry.tags, inherited];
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
    return ["wait", old, tags, firstHolder(other), other.expiresAt - now()];
  }
  const claimed = newLease(holders, settings.leaseFor, record);
  if (other?.state === "w") claimed.state = "w";
  redis.call("SET", key, writeLease(claimed), "PX", lifeFor(key, stored, life));
  if (stored.unreadable === true) return ["repair"];
  if (inherited !== undefined) return ["load", old, tags, inherited];
  return old === "" ? LOAD : ["load", old, tags];
}

function firstHolder(lease: Lease): string {
  return cut(lease.token, 0, find(lease.token + ".", ".", 0));
}

/** The first load is the likeliest to end, so it is the second that makes room. */
function withHolder(lease: Lease, token: string): string {
  const all = lease.token + "." + token;
  if (all.length <= LONGEST_HOLDERS) return all;
  const second = find(all, ".", 0);
  const third = find(all, ".", second + 1);
  return third < 0 ? token : cut(all, 0, second) + cut(all, third, all.length);
}

function newLease(token: string, leaseFor: number, rest: string): Lease {
  return { token, since: now(), expiresAt: now() + leaseFor, state: "h", rest };
}

/** Out of memory nobody refreshes, and the value is still served. */
function tryLease(key: Key, stored: Stored, lease: Lease, life: number): boolean {
  return !isError(redis.pcall("SET", key, writeLease(lease), "PX", lifeFor(key, stored, life)));
}
