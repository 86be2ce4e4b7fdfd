// A shard is one string: a header, the bits that answer lookups, then the bits of a rebuild under way.
// The header is "bwb1" and a description of each of the two bitmaps, all zero for one that is absent.

import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { isError, redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { BLOCK_BYTES, MOST_BLOCKS, MOST_PROBES } from "./probes";

export interface Bitmap {
  /** The microsecond at which it began to receive adds, which also names it. */
  epoch: number;
  /** When the listing of keys that completed it began. */
  listedAt: number;
  expiresAt: number;
  blocks: number;
  probes: number;
  /** How many blocks, from the first, hold a full listing. */
  merged: number;
  /** 1 once a second rebuild has joined. */
  joined: number;
  /** Where its bits start in the string. Not stored. */
  offset: number;
}

export interface Shard {
  live?: Bitmap;
  next?: Bitmap;
  /** The key holds something that is not a shard of this format. */
  foreign?: boolean;
}

const SHARD_FORMAT = "bwb1";
const BITMAP_FIELDS = ">I8I8I8I2BI2B";
const BITMAP_FIELD_BYTES = 30;
const SHARD_HEADER_BYTES = 64;

export function readShard(key: Key): Shard {
  const header = redis.pcall("GETRANGE", key, "0", "63");
  if (isError(header)) {
    if (string.sub(header.err, 1, 9) !== "WRONGTYPE") error(header.err, 0);
    return { foreign: true };
  }
  if (header === "") return {};
  if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
    return { foreign: true };
  const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
  const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
  const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
  return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
}

function readBitmap(header: string, from: number, offset: number): Bitmap | undefined {
  const [epoch, listedAt, expiresAt, blocks, probes, merged, joined] = struct.unpack(
    BITMAP_FIELDS,
    header,
    from,
  );
  if (blocks === 0) return undefined;
  return { epoch, listedAt, expiresAt, blocks, probes, merged, joined, offset } as Bitmap;
}

function isSound(bitmap: Bitmap | undefined): boolean {
  if (bitmap === undefined) return true;
  const { blocks, probes } = bitmap;
  const exact = Math.max(bitmap.epoch, bitmap.listedAt, bitmap.expiresAt) < 2 ** 53;
  return exact && blocks <= MOST_BLOCKS && probes >= 1 && probes <= MOST_PROBES;
}

export function bytesOf(bitmap: Bitmap | undefined): number {
  return bitmap === undefined ? 0 : bitmap.blocks * BLOCK_BYTES;
}

export function readBlocks(key: Key, bitmap: Bitmap, first: number, count: number): string {
  const start = bitmap.offset + first * BLOCK_BYTES;
  return redis.call("GETRANGE", key, digits(start), digits(start + count * BLOCK_BYTES - 1));
}

export function readBits(key: Key, bitmap: Bitmap | undefined): string {
  return bitmap === undefined ? "" : readBlocks(key, bitmap, 0, bitmap.blocks);
}

function describeBitmap(bitmap: Bitmap | undefined): string {
  if (bitmap === undefined) return string.rep("\0", BITMAP_FIELD_BYTES);
  const { epoch, listedAt, expiresAt, blocks, probes, merged, joined } = bitmap;
  return struct.pack(BITMAP_FIELDS, epoch, listedAt, expiresAt, blocks, probes, merged, joined);
}

function shardHeader(shard: Shard): string {
  return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
}

/**
 * Lets the key live as long as either bitmap. Once a script has written, Redis lets it go on even when out of
 * memory, so this also comes before writes that need no more room: a refused add would refuse a known key.
 */
export function setShardExpiry(key: Key, shard: Shard): void {
  const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
  // The extra second keeps this from deleting the key while the script still needs it.
  redis.call("PEXPIREAT", key, digits(last + 1000));
}

export function writeShardHeader(key: Key, shard: Shard): void {
  setShardExpiry(key, shard);
  redis.call("SETRANGE", key, "0", shardHeader(shard));
}

/** Replaces the whole string: one that grows in place is given twice the memory, and one that shrinks keeps it. */
export function writeShard(key: Key, shard: Shard, liveBits: string, nextBits: string): void {
  redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
  setShardExpiry(key, shard);
  if (shard.live !== undefined) shard.live.offset = SHARD_HEADER_BYTES;
  if (shard.next !== undefined) shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
}
