import { cut } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import type { Digests } from "./arguments";
import { holdsDigest } from "./bits";
import { bitOf, BLOCK_BYTES, blockOf, DIGEST_LENGTH } from "./probes";
import { type Bitmap, setShardExpiry } from "./record";
import { openShard, type ShardSettings } from "./shard";

/**
 * Records that keys exist, in the bits that answer lookups and in those of a rebuild under way, at whatever
 * size each has. An unbuilt shard needs no record. One that cannot be read is deleted, so that a client
 * which can read it does not miss the add.
 * @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
 * @param digests The SHA-256 of each key's UTF-8 text.
 * @returns How many of the keys a lookup would have refused before.
 * @allowOom
 */
export default function add(shard: Key, digests: Digests, settings: ShardSettings): number {
  const state = openShard(shard, settings.notBefore);
  if (state.foreign === true) redis.call("DEL", shard);
  let writing = false;
  const put = (bitmap: Bitmap | undefined, digest: string): boolean => {
    if (bitmap === undefined || holdsDigest(shard, bitmap, digest)) return false;
    if (!writing) setShardExpiry(shard, state);
    writing = true;
    setDigestBits(shard, bitmap, digest);
    return true;
  };
  let added = 0;
  for (const at of $range(0, digests.length - 1, DIGEST_LENGTH)) {
    const digest = cut(digests, at, at + DIGEST_LENGTH);
    if (put(state.live, digest)) added++;
    put(state.next, digest);
  }
  return added;
}

function setDigestBits(key: Key, bitmap: Bitmap, digest: string): void {
  const first = 8 * (bitmap.offset + BLOCK_BYTES * blockOf(digest, bitmap.blocks));
  const operations: string[] = [];
  for (const probe of $range(0, bitmap.probes - 1)) {
    operations[4 * probe] = "SET";
    operations[4 * probe + 1] = "u1";
    operations[4 * probe + 2] = string.format("%d", first + bitOf(digest, probe));
    operations[4 * probe + 3] = "1";
  }
  redis.call("BITFIELD", key, ...operations);
}
