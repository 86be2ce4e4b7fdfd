// Work that is queued in Redis and finished later. Each round is timed until all of it is done.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Changes from "../../../../client/feeds";
import type { Contender, Context, Row } from "../../harness/row";
import { sum } from "../../harness/statistics";
import { entryPoint, openBreakwater, openRedis, TTL_MS } from "../../peers/connect";
import { onEachClient, type Driver } from "../../peers/drivers";
import { breakwaterStore, plainStore, type OpenStore } from "../../peers/stores";
import { Database, type Customer } from "../../work/database";
import { loop, once, range } from "../../work/loop";

interface Queue {
  set(id: number, row: Customer): Promise<unknown>;
  drain(): Promise<unknown>;
}
type OpenQueue = (context: Context, flush: (ids: number[]) => void) => Promise<Queue>;

const breakwaterQueue: OpenQueue = async (context, flush) => {
  const bw = await openBreakwater(context);
  const writes = bw
    .cache<Customer, number>("users", { ttl: TTL_MS })
    .writeBehind({ flush: (changes) => flush(changes.map(({ key }) => key)) });
  // Or the warm-up would be spent waiting for the duty to come into force.
  await bw.ready();
  return writes;
};

/** SET and RPUSH, with one reader that pops. It loses a batch if the reader dies, and can reorder a key. */
const listQueue =
  (driver: Driver): OpenQueue =>
  async (context, flush) => {
    const redis = await driver(context);
    const list = `${context.prefix}pending`;
    return {
      set(id, row) {
        const text = JSON.stringify(row);
        const stored = redis.put(`${context.prefix}users:${id}`, text);
        return Promise.all([stored, redis.send(["RPUSH", list, `[${id},${text}]`])]);
      },
      async drain() {
        for (let batch; (batch = await redis.send<string[] | null>(["LPOP", list, "500"]));)
          flush(batch.map((text) => JSON.parse(text)[0]));
      },
    };
  };

function writeBehind(open: OpenQueue): Contender {
  return async (context) => {
    const database = new Database(10_000, 200);
    const flushed = new Set<number>();
    const queue = await open(context, (ids) => ids.forEach((id) => flushed.add(id)));
    const work = loop({ callers: 256, call: (n) => queue.set(n, database.row(n)), isRight: () => true });
    return {
      async run(turn) {
        const began = performance.now();
        const sample = await work.run(turn);
        await queue.drain();
        return { ...sample, ms: performance.now() - began };
      },
      verify: async () => assert.equal(flushed.size, work.calls, "a change was not flushed"),
    };
  };
}

/** `total` flushes the counters, and sums them. */
type OpenCounters = (
  context: Context,
) => Promise<{ add(id: number): Promise<number>; total(): Promise<number> }>;

const breakwaterCounters: OpenCounters = async (context) => {
  const rows = new Map<number, number>();
  const bw = await openBreakwater(context);
  const writes = bw
    .cache<number, number>("views", { ttl: TTL_MS })
    .writeBehind({ flush: (changes) => changes.forEach(({ key, value }) => rows.set(key, value!)) });
  await bw.ready();
  const load = ({ key }: { key: number }) => rows.get(key);
  return {
    add: (id) => writes.update(id, load, (count = 0) => count + 1),
    total: () => writes.drain().then(() => sum([...rows.values()])),
  };
};

/** It can only add, and never reaches a database. */
const plainCounters =
  (driver: Driver): OpenCounters =>
  async (context) => {
    const redis = await driver(context);
    const key = `${context.prefix}views`;
    return {
      add: (id) => redis.send(["HINCRBY", key, String(id), "1"]),
      total: async () => sum((await redis.send<string[]>(["HVALS", key])).map(Number)),
    };
  };

function counters(id: string, title: string, keys: number): Row {
  const contender =
    (open: OpenCounters): Contender =>
    async (context) => {
      const { add, total } = await open(context);
      const work = loop({ callers: 256, call: (n) => add(n % keys), isRight: (count) => count > 0 });
      return {
        run: work.run,
        verify: async () => assert.equal(await total(), work.calls, "an increment was lost"),
      };
    };
  const contenders = {
    Breakwater: contender(breakwaterCounters),
    ...onEachClient(256, (driver) => contender(plainCounters(driver)), "HINCRBY"),
  };
  return { id, title, serverArgs: ["--appendonly", "yes"], contenders };
}

const EVENTS = 5000;

/** Reads a stream from its start, and resolves when `EVENTS` of its messages have been applied. */
type Follow = (context: Context) => Promise<(stream: string) => Promise<unknown>>;

const breakwaterFeed: Follow = async (context) => {
  const { followChanges } = entryPoint<typeof Changes>("feeds/");
  const bw = await openBreakwater(context);
  const tables = { users: { cache: bw.cache("users", { ttl: TTL_MS }), key: "id" } };
  return async (stream) => {
    const feed = followChanges(bw, { name: "bench", stream, tables });
    while (feed.stats().messages < EVENTS && feed.stats().errors === 0) await sleep(1);
    void feed.stop();
  };
};

type Entries = [id: string, fields: string[]][];

const plainFeed =
  (driver: Driver): Follow =>
  async (context) => {
    const redis = await driver(context);
    return async (stream) => {
      await redis.send(["XGROUP", "CREATE", stream, "bench", "0"]);
      for (let done = 0; done < EVENTS; done += 500) {
        const read = ["XREADGROUP", "GROUP", "bench", "reader", "COUNT", "500", "STREAMS", stream, ">"];
        const [[, entries]] = await redis.send<[[stream: string, Entries]]>(read);
        const keys = entries.map(([, fields]) => `${context.prefix}users:${JSON.parse(fields[1]!).after.id}`);
        await redis.send(["DEL", ...keys]);
        await redis.send(["XACK", stream, "bench", ...entries.map(([id]) => id)]);
      }
    };
  };

function changeFeed(follow: Follow, open: OpenStore): Contender {
  return async (context) => {
    const database = new Database(EVENTS, 200);
    const store = await open(context, database, {});
    const [apply, redis] = await Promise.all([follow(context), openRedis(context)]);
    const source = { connector: "mysql", db: "shop", table: "users" };
    let stream = `${context.prefix}changes`;
    return {
      async prepare() {
        stream += "+";
        await store.warm(range(EVENTS));
        const pipeline = redis.pipeline();
        for (const id of range(EVENTS)) {
          const [before, after] = [database.row(id), { ...database.row(id), active: false }];
          pipeline.xadd(
            stream,
            "*",
            JSON.stringify({ id }),
            JSON.stringify({ before, after, source, op: "u" }),
          );
        }
        await pipeline.exec();
      },
      run: once(EVENTS, () => apply(stream)),
      verify: async () =>
        assert.deepEqual((await Promise.all(range(EVENTS).map(store.get))).filter(Boolean), []),
    };
  };
}

export const QUEUE_ROWS: Row[] = [
  {
    id: "write-behind",
    title: "Write-behind, set and flushed",
    serverArgs: ["--appendonly", "yes"],
    contenders: {
      Breakwater: writeBehind(breakwaterQueue),
      ...onEachClient(256, (driver) => writeBehind(listQueue(driver)), "a list"),
    },
  },
  counters("update-hot", "Write-behind update, one counter", 1),
  counters("update-spread", "Write-behind update, 10,000 counters", 10_000),
  {
    id: "change-feed",
    title: "Change feed, Debezium updates from a stream",
    contenders: {
      Breakwater: changeFeed(breakwaterFeed, breakwaterStore),
      ...onEachClient(1, (driver) => changeFeed(plainFeed(driver), plainStore(driver)), "XREADGROUP"),
    },
  },
];
