import type { Count, Key } from "../runtime/types";
import { openShard, shrinkShard } from "./shard";

/**
 * Frees the bitmap of a rebuild that will not finish. If another rebuild has joined it, it is left to
 * that one, or to expire.
 * @param epoch From `begin`.
 * @allowOom
 */
export default function abandon(shard: Key, epoch: Count): "freed" | "shared" | "not-held" {
  const { live, next } = openShard(shard, undefined);
  if (next?.epoch !== epoch) return "not-held";
  if (next.joined !== 0) return "shared";
  shrinkShard(shard, { live });
  return "freed";
}
