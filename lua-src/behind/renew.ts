import { now } from "../runtime/clock";
import type { Key, Millis, Token } from "../runtime/types";
import { allowWhenFull, readShard, saveShard } from "./shard";

/**
 * Extends a flusher's lease, or ends it. `lost`: it was released, or another flusher has taken the shard.
 *
 * @param key The shard.
 * @param owner The token given to `take`.
 * @param leaseFor How long the lease lasts from now. 0 releases it.
 * @allowOom
 */
export default function renew(key: Key, owner: Token, leaseFor: Millis): "renewed" | "released" | "lost" {
  const shard = readShard(key);
  if (shard.owner !== owner) return "lost";
  shard.leaseEnds = leaseFor === 0 ? 0 : now() + leaseFor;
  if (leaseFor === 0) shard.owner = "";
  allowWhenFull(shard);
  saveShard(shard);
  return leaseFor === 0 ? "released" : "renewed";
}
