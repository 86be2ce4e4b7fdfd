import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { redis, refuse } from "../runtime/redis";
import type { Count, Instant, Key } from "../runtime/types";
import type { Blocks } from "./arguments";
import { unionOfBlocks } from "./bits";
import { BLOCK_BYTES } from "./probes";
import { readBlocks, setShardExpiry, writeShardHeader } from "./record";
import { type LookupSettings, openShard, shrinkShard } from "./shard";

/**
 * Joins part of a rebuild's bitmap, which the caller made from every key that exists, to the adds since
 * `begin`. Send the parts in order: with the last one the new bitmap replaces the old, for `maxAge`.
 * @param epoch From `begin`.
 * @param listedAt From `begin`.
 * @param firstBlock Where `bits` belong, counting from 0.
 * @returns `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
 * has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.
 * @allowOom
 */
export default function merge(
  shard: Key,
  epoch: Count,
  listedAt: Instant,
  firstBlock: Count,
  bits: Blocks,
  settings: LookupSettings,
): "merged" | "built" | "superseded" | "lost" {
  const state = openShard(shard, settings.notBefore);
  const { live, next } = state;
  // A rebuild that shares the bitmap may have finished first, without some of this one's keys.
  const bitmap = next?.epoch === epoch ? next : live;
  if (bitmap?.epoch !== epoch)
    return live !== undefined && live.epoch > epoch && live.listedAt >= listedAt ? "superseded" : "lost";
  const count = bits.length / BLOCK_BYTES;
  const end = firstBlock + count;
  if (end > bitmap.blocks) refuse(`bits must end within the shard's ${digits(bitmap.blocks)} blocks`);
  // A failover can keep the bitmap and lose the parts before this one.
  if (firstBlock > bitmap.merged) return "lost";

  const union = unionOfBlocks(readBlocks(shard, bitmap, firstBlock, count), bits);
  setShardExpiry(shard, state);
  redis.call("SETRANGE", shard, digits(bitmap.offset + firstBlock * BLOCK_BYTES), union);
  bitmap.merged = Math.max(bitmap.merged, end);
  if (end < bitmap.blocks) {
    writeShardHeader(shard, state);
    return "merged";
  }
  bitmap.listedAt = Math.max(bitmap.listedAt, Math.min(listedAt, now()));
  bitmap.expiresAt = bitmap.listedAt + settings.maxAge;
  if (bitmap === live) writeShardHeader(shard, state);
  else shrinkShard(shard, { live: bitmap });
  return "built";
}
