import { now } from "../runtime/clock";
import { redis } from "../runtime/redis";
import type { Instant, Key, Lifetime } from "../runtime/types";
import { type Bitmap, readBits, readShard, setShardExpiry, type Shard, writeShard } from "./record";

export interface ShardSettings {
  /** Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds. */
  notBefore?: Instant;
}

export interface LookupSettings {
  /** Bits whose listing began longer ago than this are not trusted. */
  maxAge: Lifetime;
  /** Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds. */
  notBefore?: Instant;
}

/** Reads a shard, and frees whatever in it has expired or came from a snapshot. */
export function openShard(key: Key, notBefore: number | undefined): Shard {
  const shard = readShard(key);
  const live = ifCurrent(shard.live, notBefore);
  const next = ifCurrent(shard.next, notBefore);
  return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
}

function ifCurrent(bitmap: Bitmap | undefined, notBefore: number | undefined): Bitmap | undefined {
  if (bitmap === undefined || bitmap.expiresAt <= now()) return undefined;
  return bitmap.epoch >= (notBefore ?? 0) * 1000 ? bitmap : undefined;
}

/** Rewrites the key with only the bitmaps of `kept`. */
export function shrinkShard(key: Key, kept: Shard): Shard {
  if (kept.live === undefined && kept.next === undefined) {
    redis.call("DEL", key);
  } else {
    setShardExpiry(key, kept);
    writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
  }
  return kept;
}

/** The bitmap that lookups may believe. */
export function trustedBitmap(shard: Shard, maxAge: number): Bitmap | undefined {
  const { live } = shard;
  return live !== undefined && now() - live.listedAt < maxAge ? live : undefined;
}
