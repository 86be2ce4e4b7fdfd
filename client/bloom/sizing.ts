import { BLOCK_BYTES, MOST_BLOCKS, MOST_PROBES, SHARDS } from "../../lua-src/bloom/probes";

/** The shape of each shard. */
export interface Size {
  readonly blocks: number;
  readonly probes: number;
}

export const BLOCK_BITS = 8 * BLOCK_BYTES;
/** The shard's header, and Redis's own for a string. */
const OVERHEAD_BYTES = 128;

/** The smallest size that keeps to `errorRate` at `capacity`, or `undefined` if shards cannot be that large. */
export function sizeFor(capacity: number, errorRate: number): Size | undefined {
  const probes = Math.min(Math.max(Math.round(-Math.log2(errorRate)), 1), MOST_PROBES);
  const classicBits = (-capacity * Math.log(errorRate)) / Math.LN2 ** 2;
  let blocks = fillAllocation(Math.ceil(classicBits / BLOCK_BITS / SHARDS));
  for (; blocks <= MOST_BLOCKS; blocks = fillAllocation(blocks + 1)) {
    if (errorRateAt(capacity / SHARDS / blocks, probes) <= errorRate) return { blocks, probes };
  }
  return undefined;
}

/** Redis's allocator has four sizes for each doubling. What it would round up to may as well hold bits. */
function fillAllocation(blocks: number): number {
  const bytes = blocks * BLOCK_BYTES + OVERHEAD_BYTES;
  const step = 2 ** (Math.floor(Math.log2(bytes)) - 2);
  return Math.floor((Math.ceil(bytes / step) * step - OVERHEAD_BYTES) / BLOCK_BYTES);
}

/** The chance that one key leaves a given bit of its block unset. */
function missChance(probes: number): number {
  return (1 - 1 / BLOCK_BITS) ** probes;
}

/** Blocks are unevenly loaded, so this is the classic rate averaged over a Poisson count of keys. */
export function errorRateAt(keysPerBlock: number, probes: number): number {
  if (keysPerBlock === 0) return 0;
  const most = keysPerBlock + 10 * Math.sqrt(keysPerBlock) + 20;
  const miss = missChance(probes);
  let logChance = -keysPerBlock;
  let rate = 0;
  for (let keys = 1; keys <= most; keys++) {
    logChance += Math.log(keysPerBlock / keys);
    rate += Math.exp(logChance) * (1 - miss ** keys) ** probes;
  }
  return Math.min(rate, 1);
}

/** How many keys it takes to set that many bits. A full bitmap gives the least that it may hold. */
export function keysBehind(bitsSet: number, { blocks, probes }: Size): number {
  const bits = blocks * BLOCK_BITS;
  return (blocks * Math.log(bits / Math.max(bits - bitsSet, 1))) / (1 - missChance(probes));
}
