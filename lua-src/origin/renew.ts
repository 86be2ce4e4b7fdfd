import { now, nowMicros } from "../runtime/clock";
import { publish } from "../runtime/publish";
import { refuse } from "../runtime/redis";
import type { Channel, Count, Key, Token } from "../runtime/types";
import { dividePermits, membersToWake, type Division } from "./division";
import { findMember, limitOf, MOST_PERMITS, readFleet, writeFleet, type Fleet, type Member } from "./fleet";
import { reserveSlot } from "./rate";
import { allAnswered, reviewFleet } from "./roll-call";
import { EVERYONE, HEARTBEAT } from "./terms";

const MOST_MEMBERS = 256;
const LONGEST_SPACING = 1000000000;

interface RenewSettings {
  /** The most loads at once, over all members: 1 to 1,000,000. */
  concurrency: Count;
  /** Microseconds between the starts of loads, over all members. 0 means no rate limit. */
  spacing: Count;
  /** Whether the member's last report failed, or another Redis process has taken over since. */
  unsure: boolean;
  /** Carries `*`, or the members that should renew now, joined by commas. */
  channel: Channel;
}

function admit(fleet: Fleet, id: string): Member {
  if (fleet.members.length >= MOST_MEMBERS) refuse("an origin has at most 256 members");
  const member = {
    id,
    report: 0,
    seenAt: 0,
    turnAt: 0,
    concurrency: 0,
    wanted: 0,
    granted: 0,
    held: 0,
    remembered: 0,
  };
  fleet.members.push(member);
  return member;
}

function grantDue(member: Member, division: Division): void {
  for (const part of division.parts) {
    if (part.member !== member) continue;
    member.granted = Math.max(0, Math.min(part.due, part.using + division.free));
    const gained = Math.max(0, member.granted - part.using);
    // A long holder goes to the back of the line too.
    if (gained > 0 || (member.granted > 0 && now() - member.turnAt > HEARTBEAT)) member.turnAt = now();
    member.held = part.using = part.using + gained;
    division.free -= gained;
  }
}

function grantNoMore(member: Member, fleet: Fleet): void {
  let left = limitOf(fleet);
  for (const other of fleet.members) if (other !== member) left -= other.held;
  member.granted = Math.max(0, Math.min(member.held, left));
}

/**
 * Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
 * demand changes, and when the channel names the member. Permits are reused for load after load.
 *
 * @param origin The origin's record.
 * @param member The process.
 * @param report Higher with every call. A repeated or overtaken report changes nothing.
 * @param holding The most loads that the member may be running until it has the reply.
 * @param wanted How many loads it would like to run at once.
 * @param starts How many loads it would like to start under the rate limit.
 * @param remembered `members` from the last reply in which it was not 0, or else 0.
 * @returns `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
 * member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting.
 * `starts` loads may start in `wait` milliseconds.
 */
export default function renew(
  origin: Key,
  member: Token,
  report: Count,
  holding: Count,
  wanted: Count,
  starts: Count,
  remembered: Count,
  settings: RenewSettings,
): [permits: Count, members: Count, share: Count, contended: Count, starts: Count, wait: Count] {
  const { concurrency, spacing, channel } = settings;
  if (concurrency < 1 || concurrency > MOST_PERMITS) refuse("concurrency must be from 1 to 1000000");
  if (spacing > LONGEST_SPACING) refuse("spacing must be at most 1000000000");
  const fleet = readFleet(origin);
  const earlier = findMember(fleet, member);
  if (earlier !== undefined && report <= earlier.report) return [earlier.granted, 0, 0, 1, 0, 0];

  const rollCallBefore = fleet.rollCallAt;
  reviewFleet(fleet, settings.unsure, remembered);
  const known = findMember(fleet, member);
  const own = known ?? admit(fleet, member);
  own.report = report;
  own.seenAt = fleet.writtenAt = now();
  own.concurrency = concurrency;
  own.wanted = Math.min(wanted, concurrency);
  own.held = Math.min(holding, MOST_PERMITS);
  own.remembered = Math.min(remembered, MOST_MEMBERS);
  if (fleet.rollCallAt > 0 && allAnswered(fleet)) fleet.rollCallAt = 0;

  let members = 0;
  let contended = true;
  let wake = "";
  if (fleet.rollCallAt > 0) grantNoMore(own, fleet);
  else {
    own.remembered = 0;
    const division = dividePermits(fleet);
    grantDue(own, division);
    members = fleet.members.length;
    contended = division.contended;
    wake = table.concat(membersToWake(division), ",");
  }
  // Everybody's share in an outage depends on the size of the fleet.
  if (fleet.rollCallAt !== rollCallBefore || (known === undefined && members > 1)) wake = EVERYONE;

  const slot =
    spacing > 0 && starts > 0 ? reserveSlot(fleet.nextSlot, nowMicros(), spacing, starts) : undefined;
  if (slot !== undefined) fleet.nextSlot = slot.next;
  writeFleet(origin, fleet);
  if (wake !== "") publish(channel, wake);
  const share = members > 0 ? Math.floor(limitOf(fleet) / members) : 0;
  const wait = Math.max(0, Math.ceil(((slot?.from ?? 0) - nowMicros()) / 1000));
  return [own.granted, members, share, contended ? 1 : 0, slot?.starts ?? 0, wait];
}
