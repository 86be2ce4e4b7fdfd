import { now, nowMicros } from "../runtime/clock";
import type { Instant, Key, Lifetime } from "../runtime/types";
import type { BlockCount, ProbeCount } from "./arguments";
import { emptyBlocks } from "./bits";
import { readBits, writeShard, writeShardHeader } from "./record";
import { openShard } from "./shard";

interface BeginSettings {
  /** The size of the new bitmap, in blocks of 512 bytes. */
  blocks: BlockCount;
  /** How many bits each key sets. */
  probes: ProbeCount;
  /** How long the new bitmap is kept without a `renew`. */
  lease: Lifetime;
  /** Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds. */
  notBefore?: Instant;
}

/**
 * Starts a rebuild of one shard: from now on adds also reach a new bitmap. List the keys only after this,
 * and hand them over with `merge`. A rebuild of the same size that is under way is joined, and one of
 * another size is ended.
 * @returns The epoch that names the new bitmap, and the time to give to `merge`.
 */
export default function begin(shard: Key, settings: BeginSettings): [epoch: number, listedAt: number] {
  const { blocks, probes } = settings;
  const state = openShard(shard, settings.notBefore);
  const expiresAt = now() + settings.lease;
  const { live, next } = state;
  if (next !== undefined && next.blocks === blocks && next.probes === probes) {
    next.joined = 1;
    next.expiresAt = Math.max(next.expiresAt, expiresAt);
    writeShardHeader(shard, state);
    return [next.epoch, now()];
  }
  // Rising even if the clock does not, so that no two bitmaps of a shard share a name.
  const epoch = Math.max(nowMicros(), (live?.epoch ?? 0) + 1, (next?.epoch ?? 0) + 1);
  state.next = { epoch, listedAt: 0, expiresAt, blocks, probes, merged: 0, joined: 0, offset: 0 };
  writeShard(shard, state, readBits(shard, live), emptyBlocks(blocks));
  return [epoch, now()];
}
