import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { bytesOf } from "./record";
import { type LookupSettings, openShard, trustedBitmap } from "./shard";

/**
 * Describes one shard. It writes only to free bits that have expired.
 * @returns `rebuilding` is 0 or 1. The rest describe the bits that answer lookups, and are 0 if none do.
 * @allowOom
 */
export default function info(
  shard: Key,
  settings: LookupSettings,
): [rebuilding: number, blocks: number, probes: number, bitsSet: number, age: number] {
  const state = openShard(shard, settings.notBefore);
  const rebuilding = state.next === undefined ? 0 : 1;
  const bitmap = trustedBitmap(state, settings.maxAge);
  if (bitmap === undefined) return [rebuilding, 0, 0, 0, 0];
  const last = bitmap.offset + bytesOf(bitmap) - 1;
  const bitsSet = redis.call("BITCOUNT", shard, digits(bitmap.offset), digits(last));
  return [rebuilding, bitmap.blocks, bitmap.probes, bitsSet, Math.max(0, now() - bitmap.listedAt)];
}
