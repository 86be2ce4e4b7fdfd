import { now } from "../runtime/clock";
import { limitOf, type Fleet, type Member } from "./fleet";
import { mayBeUsing } from "./roll-call";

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
}

/** How long a permit that cannot be divided stays with one member while others wait. */
const TURN = 100;

function placeInLine(part: Part): number {
  return now() - part.member.turnAt < TURN ? -1 : part.member.turnAt;
}

/** Max-min fairness: equal parts, except that nobody gets more than it needs. Returns what is left. */
function divideFairly(parts: Part[], permits: number): number {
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
  return left;
}

/** Permits that nobody needs wait with the members, so that a load starts without a round trip. */
function spreadSpare(parts: Part[], spare: number, most: number): void {
  let takers = 0;
  for (const part of parts) if (part.due < most) takers++;
  for (const part of parts)
    if (part.due < most) part.due = Math.min(most, part.due + Math.floor(spare / takers));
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
  for (const member of fleet.members) {
    const part = { member, using: mayBeUsing(member, limit), needed: Math.max(member.wanted, least), due: 0 };
    parts.push(part);
    free -= part.using;
    needed += part.needed;
  }
  const spare = divideFairly(parts, limit);
  // A lone idle member leaves half, so that its successor after a crash need not wait for the lease.
  if (needed <= limit) spreadSpare(parts, spare, Math.floor(limit / Math.max(size, 2)));
  else shareRemainder(parts, limit);
  return { parts, free, contended: needed > limit };
}

/** The members that should renew now: to take permits that they need, or to give some up to those who do. */
export function membersToWake(division: Division): string[] {
  let lacking = 0;
  for (const part of division.parts) lacking += Math.max(0, Math.min(part.due, part.needed) - part.using);
  const ids: string[] = [];
  for (const { member, using, needed, due } of division.parts) {
    const mayTake = member.granted < Math.min(due, needed, using + division.free);
    const mustGive = member.granted > due && lacking > division.free;
    if (mayTake || mustGive) ids.push(member.id);
  }
  return ids;
}
