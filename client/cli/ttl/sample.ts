import type { Redis } from "ioredis";
import { TOMBSTONE } from "../../../lua-src/entry/record";
import { boundedScan } from "../connection/bounded-scan";
import { readClock } from "../connection/replies";
import { layersOf } from "../layers";

export interface Limits {
  entries: number;
  scanned: number;
}

/** One entry's freshness, in milliseconds. `left` is zero or less once it has ended. */
export interface End {
  left: number;
  freshFor: number;
}

export interface Sample {
  ends: End[];
  unreadable: number;
  /** Whether the scan reached the end of the node's keys. */
  complete: boolean;
}

/** Most headers are under 40 bytes; only many tags or writers need the second length. */
const HEADER_LENGTHS = [256, 32_768];

/** Reads the headers of one primary's entries. SCAN's order is that of a hash, so a part is a fair sample. */
export async function sampleNode(redis: Redis, keyPrefix: string, limits: Limits): Promise<Sample> {
  const clock = await readClock(redis);
  const now = Math.round(clock.latest());
  const sample: Sample = { ends: [], unreadable: 0, complete: false };
  const seen = new Set<string>();
  for await (const { keys: found, last } of boundedScan(redis, keyPrefix, limits.scanned)) {
    const unseen = found.filter((key) => !seen.has(key));
    const keys = unseen.slice(0, limits.entries - seen.size);
    for (const key of keys) seen.add(key);
    for (const layers of await Promise.all(keys.map((key) => readHeader(redis, key)))) {
      if (!layers) sample.unreadable++;
      else if (layers.entry && layers.entry.kind !== TOMBSTONE) {
        const { filledAt, freshFor } = layers.entry;
        sample.ends.push({ left: filledAt + freshFor - now, freshFor });
      }
    }
    sample.complete = last && keys.length === unseen.length;
    if (seen.size === limits.entries) break;
  }
  return sample;
}

async function readHeader(redis: Redis, key: string): Promise<ReturnType<typeof layersOf>> {
  try {
    for (const length of HEADER_LENGTHS) {
      const head = await redis.getrangeBuffer(key, 0, length - 1);
      if (head.length === 0) return {};
      const layers = layersOf(head.toString());
      // A cut that falls just behind a lease would hide the entry under it.
      if (layers?.entry || head.length < length) return layers;
    }
    return undefined;
  } catch (error) {
    const [code] = error instanceof Error ? error.message.split(" ") : [];
    if (code === "WRONGTYPE") return undefined;
    if (code === "MOVED" || code === "ASK") return {};
    throw error;
  }
}
