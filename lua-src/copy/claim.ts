import { writeLease } from "../entry/record";
import { readStored } from "../entry/stored";
import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Key, Token } from "../runtime/types";
import { COPY_LIFE } from "./placement";

/**
 * Takes a copy's lease. Claim first, then read the home entry, then fill: a change that comes in between
 * drops the copy and so voids the lease. A value that the copy still holds stays readable.
 *
 * @param copy The copy.
 * @param lease The token under which you will fill.
 */
export default function claim(copy: Key, lease: Token): "claimed" | "busy" {
  const stored = readStored(copy);
  if (stored.lease !== undefined) return stored.lease.token === lease ? "claimed" : "busy";
  const claimed = {
    token: lease,
    since: now(),
    expiresAt: now() + COPY_LIFE,
    state: "h",
    rest: stored.record,
  };
  redis.call("SET", copy, writeLease(claimed), "PX", digits(COPY_LIFE));
  return "claimed";
}
