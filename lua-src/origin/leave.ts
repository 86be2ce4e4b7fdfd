import { publish } from "../runtime/publish";
import type { Channel, Count, Key, Token } from "../runtime/types";
import { findMember, keepMembers, readFleet, writeFleet } from "./fleet";
import { EVERYONE } from "./terms";

/**
 * Returns a process's permits to an origin, without waiting for their lease to end.
 *
 * @param origin The origin's record.
 * @param member The process.
 * @param running Its loads that have not ended. Their permits stay taken until the lease ends.
 */
export default function leave(
  origin: Key,
  member: Token,
  running: Count,
  settings: {
    /** The channel of `renew`. */
    channel: Channel;
  },
): "left" | "not-a-member" {
  const fleet = readFleet(origin);
  const own = findMember(fleet, member);
  if (own === undefined) return "not-a-member";
  own.held = own.wanted = Math.min(running, own.held);
  own.granted = own.remembered = 0;
  if (running === 0) keepMembers(fleet, (each) => each !== own);
  writeFleet(origin, fleet);
  publish(settings.channel, EVERYONE);
  return "left";
}
