// After an outage, a flush or a failover the record may lack members that are still using permits.
// So nobody gains a permit until all have reported again, or those that have not have lost their lease.
import { now } from "../runtime/clock";
import { keepMembers, type Fleet, type Member } from "./fleet";
import { HEARTBEAT, PERMIT_LEASE } from "./terms";

/** Starts a roll call if there is reason to, and otherwise drops the members whose lease has ended. */
export function reviewFleet(fleet: Fleet, unsure: boolean, remembered: number): void {
  const time = now();
  if (fleet.rollCallAt > 0) {
    if (time < fleet.rollCallAt + PERMIT_LEASE) return;
    keepMembers(fleet, (member) => member.seenAt >= fleet.rollCallAt);
    fleet.rollCallAt = 0;
  }
  // When nobody at all was heard, the fault is more likely Redis's than that of every member.
  if (unsure || (remembered > 0 && time - fleet.writtenAt > 2 * HEARTBEAT)) {
    fleet.rollCallAt = time;
    // A report from earlier in this very millisecond is no answer.
    for (const member of fleet.members) member.seenAt = Math.min(member.seenAt, time - 1);
  } else keepMembers(fleet, (member) => time < member.seenAt + PERMIT_LEASE);
}

/** Whether every member in the record has answered, and as many as any of them remembers. */
export function allAnswered(fleet: Fleet): boolean {
  let expected = 1;
  let veterans = 0;
  for (const member of fleet.members) {
    if (member.seenAt < fleet.rollCallAt) return false;
    expected = Math.max(expected, member.remembered);
    if (member.remembered > 0) veterans++;
  }
  return veterans >= expected;
}

/**
 * The most that a member may be using. An answer to a roll call may have lain in a frozen Redis's buffer
 * while its sender went up to its share, so that share stays set aside until the sender reports again.
 */
export function mayBeUsing(member: Member, limit: number): number {
  return member.remembered > 0 ? Math.max(member.held, Math.floor(limit / member.remembered)) : member.held;
}
