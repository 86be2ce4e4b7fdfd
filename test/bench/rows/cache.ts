import { setTimeout as sleep } from "node:timers/promises";
import type { Contender, Row } from "../harness/row";
import { sum } from "../harness/statistics";
import {
  breakwater,
  memoryReaders,
  MUTEX_READERS,
  PLAIN_READERS,
  redisReaders,
  type Reader,
} from "../peers/caches";
import { DRIVERS } from "../peers/drivers";
import { breakwaterStore, plainStore } from "../peers/stores";
import { batches } from "../work/batches";
import { Database } from "../work/database";
import { range } from "../work/loop";
import { each, hits, misses, type Shape } from "../work/reads";

/** As most programs call it, which is slower than by `sendCommand`. */
const USUAL_PEER = { against: /^node-redis$/ };

const hitRow = (id: string, title: string, shape: Shape, atLeast: number): Row => ({
  id,
  title,
  contenders: each(redisReaders(shape.callers), (reader) => hits(reader, shape)),
  targets: [{ atLeast }, USUAL_PEER],
});

const memoryRow = (id: string, title: string, bytes: number, atLeast: number): Row => ({
  id,
  title,
  // Memory hits never leave the microtask queue, so the callers let the event loop turn now and then.
  contenders: each(memoryReaders, (reader) => hits(reader, { bytes, callers: 16, callsPerTick: 256 })),
  targets: [{ atLeast }],
});

const BURST_EVERY_MS = 200;

/** Every process sends 250 requests for a new key at the same moment. */
function stampede(reader: Reader): Contender {
  return async (context) => {
    const database = new Database(100, 200);
    const read = await reader(context, (id) => sleep(50, id).then(database.load));
    // Every process makes the same bursts, so they agree on the keys.
    let keys = 0;
    return {
      async run({ ms, startAt }) {
        const latencies: number[] = [];
        const bursts = Math.ceil(ms / BURST_EVERY_MS);
        database.loads = 0;
        for (const burst of range(bursts)) {
          await sleep(Math.max(0, startAt + burst * BURST_EVERY_MS - Date.now()));
          const id = keys++;
          const began = performance.now();
          await Promise.all(
            range(250).map(async () => {
              if (!database.isRow(await read(id), id)) throw new Error(`A wrong answer for key ${id}`);
              latencies.push(performance.now() - began);
            }),
          );
        }
        const notes = { loads: [database.loads], bursts: [bursts] };
        return { operations: latencies.length, ms: Date.now() - startAt, latencies, notes };
      },
    };
  };
}

// Each library once, at its fastest: every contender here takes four processes.
const {
  ioredis: _unpiped,
  "node-redis": _methods,
  "cache-manager, ioredis": _twin,
  ...stampedeReaders
} = redisReaders(250);

export const CACHE_ROWS: Row[] = [
  hitRow("hit-200b", "Redis hit, 200 B, 256 callers", { bytes: 200, callers: 256 }, 1.8),
  hitRow("hit-zipf", "Redis hit, 200 B, 256 callers, Zipf keys", { bytes: 200, callers: 256, zipf: true }, 2),
  hitRow("hit-lone", "Redis hit, 200 B, 1 caller", { bytes: 200, callers: 1 }, 0.9),
  hitRow("hit-10kb", "Redis hit, 10 KB, 256 callers", { bytes: 10_000, callers: 256 }, 1),
  {
    id: "hit-many",
    title: "`getOrSetMany` or `MGET`, 100 hits a call, 4 callers",
    contenders: each(
      { Breakwater: breakwaterStore, ...each(DRIVERS, plainStore) },
      (open) => async (context) => {
        const database = new Database(10_000, 200);
        return batches(100, false)(await open(context, database, {}), database, 4);
      },
    ),
    targets: [{ atLeast: 0.9 }],
  },
  memoryRow("memory-200b", "Memory hit, 200 B", 200, 2.5),
  memoryRow("memory-10kb", "Memory hit, 10 KB", 10_000, 1),
  {
    id: "miss",
    title: "Miss and fill, 200 B, 256 callers",
    flush: true,
    contenders: each({ ...redisReaders(256), ...MUTEX_READERS }, (reader) =>
      misses(reader, { bytes: 200, callers: 256 }),
    ),
    targets: [
      { against: /^(?!SET NX)/, atLeast: 1 },
      USUAL_PEER,
      { against: /^SET NX/, atLeast: 2 },
      { figure: "redisCpu", against: /^(node-redis|ioredis)/, atMost: 2.75 },
    ],
  },
  {
    id: "cold-key",
    title: "Cold key, 4 processes x 250 requests, 50 ms loader",
    processes: 4,
    headline: "p99",
    // A round holds only a few bursts, and a short warm-up would leave every contender's code unoptimised.
    stretch: 3,
    contenders: each({ ...stampedeReaders, ...MUTEX_READERS }, stampede),
    figures: ({ notes }) => ({ loads: sum(notes!.loads!) / notes!.bursts![0]! }),
    targets: [{ atMost: 1.15 }, { figure: "loads", against: "nobody", atMost: 1 }],
  },
  {
    id: "cluster",
    title: "Redis hit on Cluster, 200 B, 256 callers",
    clusterNodes: 3,
    contenders: each({ Breakwater: breakwater(), ...PLAIN_READERS }, (reader) =>
      hits(reader, { bytes: 200, callers: 256 }),
    ),
    targets: [{ atLeast: 1 }],
  },
];
