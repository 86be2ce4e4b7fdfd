import { hash } from "node:crypto";
import { bitOf, BLOCK_BYTES, blockOf } from "../../../lua-src/bloom/probes";
import type { Scripts } from "../../support";

export interface Size {
  blocks: number;
  probes: number;
}

export const HOUR = 3_600_000;
export const digest = (id: number) => hash("sha256", String(id));

/** The bitmap of these keys, made by the JavaScript build of the shared module. */
export function bitsOf(digests: string[], { blocks, probes }: Size) {
  const bits = Buffer.alloc(blocks * BLOCK_BYTES);
  for (const each of digests) {
    for (let probe = 0; probe < probes; probe++) {
      const bit = bitOf(each, probe);
      bits[blockOf(each, blocks) * BLOCK_BYTES + (bit >> 3)]! |= 0x80 >> (bit & 7);
    }
  }
  return bits;
}

/** The scripts on one shard, with ids for digests. */
export function shardAt(scripts: Pick<Scripts, "call">, key: string) {
  const digests = (ids: number[]) => ids.map(digest).join("");
  const shard = {
    has: (ids: number[], settings = {}) =>
      scripts.call<string>("bloom.has", key, { digests: digests(ids), maxAge: HOUR, ...settings }),
    add: (ids: number[], settings = {}) =>
      scripts.call("bloom.add", key, { digests: digests(ids), ...settings }),
    info: () => scripts.call<number[]>("bloom.info", key, { maxAge: HOUR }),
    async begin(size: Size, ids: number[] = [], lease = HOUR) {
      const [epoch, listedAt] = await scripts.call<[number, number]>("bloom.begin", key, { ...size, lease });
      const all = bitsOf(ids.map(digest), size);
      const merge = (firstBlock = 0, count = size.blocks) => {
        const bits = all.subarray(firstBlock * BLOCK_BYTES, (firstBlock + count) * BLOCK_BYTES);
        return scripts.call<string>("bloom.merge", key, { epoch, listedAt, firstBlock, bits, maxAge: HOUR });
      };
      return {
        epoch,
        listedAt,
        merge,
        renew: () => scripts.call("bloom.renew", key, { epoch, lease: HOUR }),
        abandon: () => scripts.call("bloom.abandon", key, { epoch }),
      };
    },
    async build(size: Size, ids: number[]) {
      const rebuild = await shard.begin(size, ids);
      await rebuild.merge();
      return rebuild;
    },
  };
  return shard;
}
