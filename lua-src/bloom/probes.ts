// Where a key's bits are. A key is known by its digest: the SHA-256 of its UTF-8 text, as 64 hexadecimal
// digits. Digits 0 to 7 choose the shard, 8 to 15 a block of that shard, and each further 3 one bit of that
// block, counted as GETBIT counts. Keeping a key's bits in one block makes a lookup one read.

import { hexValue } from "./hex";

/**
 * The same for every size of filter, so that processes which disagree about the size still meet in one
 * key. With this count, ten million keys at 0.1% just fill one of the allocator's size classes.
 */
export const SHARDS = 112;
export const DIGEST_LENGTH = 64;
export const BLOCK_BYTES = 512;
export const MOST_BLOCKS = 8191;
export const MOST_PROBES = 16;

export function shardOf(digest: string): number {
  return hexValue(digest, 0, 8) % SHARDS;
}

export function blockOf(digest: string, blocks: number): number {
  return hexValue(digest, 8, 16) % blocks;
}

/** `probe` counts from 0. */
export function bitOf(digest: string, probe: number): number {
  return hexValue(digest, 16 + 3 * probe, 19 + 3 * probe);
}
