import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis, refuse } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { PERMIT_LEASE } from "./terms";

/** One process that uses the origin. */
export interface Member {
  id: string;
  /** The number of its latest report. */
  report: number;
  seenAt: number;
  /** When it last gained permits. */
  turnAt: number;
  concurrency: number;
  wanted: number;
  /** What it was last told that it may use. */
  granted: number;
  /** What it may still be using: above `granted` until it reports that it has come down. */
  held: number;
  /** The size of the fleet as it remembered it, if its latest report answered a roll call. */
  remembered: number;
}

export interface Fleet {
  writtenAt: number;
  /** When the roll call under way began, or 0. */
  rollCallAt: number;
  /** Where the rate's next slot begins, in microseconds. */
  nextSlot: number;
  members: Member[];
}

const FLEET_FORMAT = "1";
const MEMBER_PATTERN = "|([%w_-]+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+)";

/** No limit is higher, and sums of counts up to it stay exact. */
export const MOST_PERMITS = 1000000;

function fieldOf(text: string | undefined, most: number): number {
  return Math.min(tonumber(text) as number, most);
}

/** A missing or damaged record reads as an empty fleet, which its members then rebuild. */
export function readFleet(origin: Key): Fleet {
  const fleet: Fleet = { writtenAt: 0, rollCallAt: 0, nextSlot: 0, members: [] };
  const raw = redis.pcall("GET", origin);
  if (raw === false || isError(raw)) return fleet;
  const [format] = string.match(raw, "^o(%d+)|");
  if (format !== undefined && format !== FLEET_FORMAT) refuse("the origin's record has an unknown format");
  const [writtenAt, rollCallAt, nextSlot] = string.match(raw, "^o%d+|(%d+),(%d+),(%d+)");
  if (writtenAt === undefined) return fleet;
  // Times are capped, so that a clock that was set back does not lengthen a lease.
  const time = now();
  fleet.writtenAt = fieldOf(writtenAt, time);
  fleet.rollCallAt = fieldOf(rollCallAt, time);
  fleet.nextSlot = fieldOf(nextSlot, (time + 3600000) * 1000);
  for (const [id, report, seenAt, turnAt, limit, wanted, granted, held, remembered] of string.gmatch(
    raw,
    MEMBER_PATTERN,
  )) {
    fleet.members.push({
      id: id as string,
      report: fieldOf(report, 2 ** 53),
      seenAt: fieldOf(seenAt, time),
      turnAt: fieldOf(turnAt, time),
      concurrency: fieldOf(limit, MOST_PERMITS),
      wanted: fieldOf(wanted, MOST_PERMITS),
      granted: fieldOf(granted, MOST_PERMITS),
      held: fieldOf(held, MOST_PERMITS),
      remembered: fieldOf(remembered, MOST_PERMITS),
    });
  }
  return fleet;
}

/** The record lasts as long as a lease, or a reserved slot, still needs it. */
export function writeFleet(origin: Key, fleet: Fleet): void {
  const reserved = Math.ceil(fleet.nextSlot / 1000) - now();
  const life = Math.max(reserved, fleet.members.length > 0 ? PERMIT_LEASE : 0);
  if (life <= 0) {
    redis.call("DEL", origin);
    return;
  }
  const parts = [
    string.format("o%s|%.0f,%.0f,%.0f", FLEET_FORMAT, fleet.writtenAt, fleet.rollCallAt, fleet.nextSlot),
  ];
  for (const each of fleet.members) {
    parts.push(
      string.format(
        "%s,%.0f,%.0f,%.0f,%d,%d,%d,%d,%d",
        each.id,
        each.report,
        each.seenAt,
        each.turnAt,
        each.concurrency,
        each.wanted,
        each.granted,
        each.held,
        each.remembered,
      ),
    );
  }
  redis.call("SET", origin, table.concat(parts, "|"), "PX", digits(life));
}

export function findMember(fleet: Fleet, id: string): Member | undefined {
  for (const member of fleet.members) if (member.id === id) return member;
  return undefined;
}

export function keepMembers(fleet: Fleet, keep: (member: Member) => boolean): void {
  const kept: Member[] = [];
  for (const member of fleet.members) if (keep(member)) kept.push(member);
  fleet.members = kept;
}

/** While members disagree, as in a rolling deploy, the lowest limit holds. */
export function limitOf(fleet: Fleet): number {
  let limit = MOST_PERMITS;
  for (const member of fleet.members) limit = Math.min(limit, member.concurrency);
  return limit;
}
