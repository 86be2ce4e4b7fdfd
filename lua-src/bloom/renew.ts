import { now } from "../runtime/clock";
import type { Count, Key, Lifetime } from "../runtime/types";
import { writeShardHeader } from "./record";
import { openShard } from "./shard";

/**
 * Keeps a rebuild's bitmap for another lease.
 * @param epoch From `begin`.
 * @allowOom
 */
export default function renew(
  shard: Key,
  epoch: Count,
  settings: {
    /** How long the bitmap is kept from now. */
    lease: Lifetime;
  },
): "renewed" | "not-held" {
  const state = openShard(shard, undefined);
  const { next } = state;
  if (next?.epoch !== epoch) return "not-held";
  next.expiresAt = Math.max(next.expiresAt, now() + settings.lease);
  writeShardHeader(shard, state);
  return "renewed";
}
