import { now } from "../runtime/clock";
import { limitOf, type Fleet, type Member } from "./fleet";
import { mayBeUsing } from "./roll-call";
import { spreadSpare } from "./spare";

/** A member's part of the permits. */
export interface Part {
  member: Member;
  using: number;
  needed: number;
  due: number;
}

export interface Division {
  parts: Part[];
  /** Permits that nobody may be using. Negative while the fleet is over its limit. */
  free: number;
  /** Whether the members want more than there is. */
  contended: boolean;
  /** Whether nobody needs more than an equal share. */
  atRest: boolean;
}

/** How long a permit that cannot be divided stays with one member while others wait. */
const TURN = 100;

function placeInLine(part: Part): number {
  return now() - part.member.turnAt < TURN ? -1 : part.member.turnAt;
}

/** Max-min fairness: equal parts, except that nobody gets more than it needs. */
function divideFairly(parts: Part[], permits: number): void {
  for (const part of parts) part.due = 0;
  let left = permits;
  let short = parts;
  while (short.length > 0 && left > 0) {
    if (left < short.length) table.sort(short, (a, b) => placeInLine(a) < placeInLine(b));
    const each = Math.max(1, Math.floor(left / short.length));
    const stillShort: Part[] = [];
    for (const part of short) {
      const more = Math.min(each, part.needed - part.due, left);
      part.due += more;
      left -= more;
      if (part.due < part.needed) stillShort.push(part);
    }
    short = stillShort;
  }
}

/** Slow loaders can keep a member above its part for long. Meanwhile the others share what remains. */
function shareRemainder(parts: Part[], limit: number): void {
  const within: Part[] = [];
  let remainder = limit;
  for (const part of parts) {
    if (part.using > part.due && part.using > part.member.granted) remainder -= part.using;
    else within.push(part);
  }
  if (within.length < parts.length) divideFairly(within, remainder);
}

/** What each member is due, given what all of them want. */
export function dividePermits(fleet: Fleet): Division {
  const limit = limitOf(fleet);
  const size = fleet.members.length;
  // An idle member keeps one permit for an outage, unless that would cost a busy one over a quarter.
  const least = size - 1 <= limit / 4 ? 1 : 0;
  const parts: Part[] = [];
  let free = limit;
  let needed = 0;
  let atRest = true;
  for (const member of fleet.members) {
    const part = { member, using: mayBeUsing(member, limit), needed: Math.max(member.wanted, least), due: 0 };
    parts.push(part);
    free -= part.using;
    needed += part.needed;
    if (part.needed > limit / size) atRest = false;
  }
  divideFairly(parts, limit);
  // A lone idle member leaves half, so that its successor after a crash need not wait for the lease.
  if (needed <= limit) spreadSpare(parts, limit, Math.floor(limit / Math.max(size, 2)));
  else shareRemainder(parts, limit);
  return { parts, free, contended: needed > limit, atRest };
}

/** What a member should get without waiting for its heartbeat. Any other spare permit is not worth a report. */
function owed(part: Part, division: Division): number {
  return division.atRest ? part.due : Math.min(part.due, Math.max(part.needed, 1));
}

/** The members that should renew now: to take permits that they are owed, or to give some up to those who are. */
export function membersToWake(division: Division): string[] {
  let lacking = 0;
  for (const part of division.parts) lacking += Math.max(0, owed(part, division) - part.using);
  const ids: string[] = [];
  for (const part of division.parts) {
    const { granted, id } = part.member;
    const mayTake = granted < Math.min(owed(part, division), part.using + division.free);
    const mustGive = granted > part.due && lacking > division.free;
    if (mayTake || mustGive) ids.push(id);
  }
  return ids;
}
