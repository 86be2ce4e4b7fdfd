import type { Key } from "../runtime/types";
import { bitOf, BLOCK_BYTES, blockOf } from "./probes";
import { type Bitmap, readBlocks } from "./record";

export function holdsDigest(key: Key, bitmap: Bitmap, digest: string): boolean {
  const block = readBlocks(key, bitmap, blockOf(digest, bitmap.blocks), 1);
  for (const probe of $range(0, bitmap.probes - 1)) {
    const at = bitOf(digest, probe);
    const inByte = at % 8;
    if (string.byte(block, (at - inByte) / 8 + 1) % 2 ** (8 - inByte) < 2 ** (7 - inByte)) return false;
  }
  return true;
}

export function emptyBlocks(count: number): string {
  if (count === 1) return string.rep("\0", BLOCK_BYTES);
  // string.rep copies byte by byte, and joining copies whole strings.
  const half = emptyBlocks(Math.floor(count / 2));
  return count % 2 === 0 ? half + half : half + half + emptyBlocks(1);
}

/** The bitwise or of two runs of blocks. It is quick where `stored` is empty, as most of a new bitmap is. */
export function unionOfBlocks(stored: string, incoming: string): string {
  const empty = emptyBlocks(1);
  const blocks: string[] = [];
  for (const start of $range(1, stored.length, BLOCK_BYTES)) {
    const old = string.sub(stored, start, start + BLOCK_BYTES - 1);
    const fresh = string.sub(incoming, start, start + BLOCK_BYTES - 1);
    blocks.push(old === empty ? fresh : unionOfBlock(old, fresh));
  }
  return table.concat(blocks);
}

function unionOfBlock(one: string, other: string): string {
  const bytes = [...string.byte(one, 1, BLOCK_BYTES)];
  const others = [...string.byte(other, 1, BLOCK_BYTES)];
  for (const at of $range(0, BLOCK_BYTES - 1)) bytes[at] = bit.bor(bytes[at] as number, others[at] as number);
  return string.char(...bytes);
}
