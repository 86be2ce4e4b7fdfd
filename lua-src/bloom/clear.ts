import { redis } from "../runtime/redis";
import type { Instant, Key } from "../runtime/types";
import { readShard } from "./record";

/**
 * Makes a shard answer "maybe" until a rebuild that begins after this: the way out when adds were lost.
 * @param unlessListedSince Keeps a shard whose listing began at or after this time. After a failover, it
 * tells whether the end of a rebuild survived.
 */
export default function clear(shard: Key, unlessListedSince?: Instant): "cleared" | "kept" {
  if (unlessListedSince !== undefined) {
    const { live } = readShard(shard);
    if (live !== undefined && live.listedAt >= unlessListedSince) return "kept";
  }
  redis.call("DEL", shard);
  return "cleared";
}
