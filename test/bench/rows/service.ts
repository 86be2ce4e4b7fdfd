// A whole HTTP service. A contender's first process plays its visitors, and the others serve them.
import { EventEmitter, once } from "node:events";
import type { Contender, Context, Row, Work } from "../harness/row";
import { sum } from "../harness/statistics";
import { openRedis } from "../peers/connect";
import { ON_REDIS, TTL_MS, WITH_MEMORY, type OpenCache } from "../service/caches";
import { createTables, CUSTOMERS, serve } from "../service/server";
import { Visitors } from "../service/visitors";
import { loop } from "../work/loop";
import { each } from "../work/reads";
import { zipf } from "../work/zipf";

const SERVERS = 3;
const CALLERS = 96;

async function server(context: Context, open: OpenCache): Promise<Work> {
  const { app, counts, listen } = await serve(context, open);
  const round = new EventEmitter();
  app.post("/end-of-round", async () => round.emit("end"));
  await (await openRedis(context)).rpush(`${context.prefix}servers`, await listen());
  let ended: Promise<unknown>;
  return {
    prepare: async () => void (ended = once(round, "end")),
    async run() {
      counts.selects = 0;
      await ended;
      return { operations: 0, ms: 0, latencies: [], notes: { selects: [counts.selects] } };
    },
  };
}

async function visit(context: Context): Promise<Work> {
  await createTables(context);
  const redis = await openRedis(context);
  const urls: string[] = [];
  while (urls.length < SERVERS) urls.push((await redis.blpop(`${context.prefix}servers`, 0))![1]);
  const visitors = await Visitors.of(urls);
  const draws = zipf(CUSTOMERS, 1_000_003);
  const work = loop({
    callers: CALLERS,
    call: (n) => visitors[n % 20 === 0 ? "write" : "read"](draws[n % draws.length]!, n),
    isRight: () => true,
  });
  return {
    // The entries have expired while the others took their turns.
    prepare: (ms) => work.run({ ms: Math.min(ms, TTL_MS), startAt: 0 }),
    async run(turn) {
      visitors.wrong = 0;
      const sample = await work.run(turn);
      await visitors.tellAll("/end-of-round");
      // Only the servers' CPU counts.
      return { ...sample, cpu: 0, notes: { wrong: [visitors.wrong] } };
    },
  };
}

const service =
  (open: OpenCache): Contender =>
  (context) =>
    context.index === 0 ? visit(context) : server(context, open);

const serviceRow = (id: string, title: string, caches: Record<string, OpenCache>): Row => ({
  id,
  title,
  processes: 1 + SERVERS,
  stretch: 5,
  maxRounds: 3,
  async surround(address) {
    const { startPostgres } = await import("../../../examples/products/postgres");
    const { startProxy } = await import("../../../tools/servers");
    const [postgres, proxy] = await Promise.all([startPostgres(), startProxy(address)]);
    proxy.delay(1, "replies");
    return {
      address: proxy.address,
      database: postgres.url,
      stop: () => Promise.all([postgres.stop(), proxy.stop()]),
    };
  },
  contenders: each(caches, service),
  figures: ({ notes, operations }) => ({
    selects: (sum(notes!.selects!) / operations) * 1000,
    wrong: sum(notes!.wrong!),
    requests: operations,
  }),
  totals: ["wrong", "requests"],
});

export const SERVICE_ROWS: Row[] = [
  {
    ...serviceRow("service-redis", "HTTP service on PostgreSQL", ON_REDIS),
    targets: [{}, { figure: "wrong", against: "nobody", atMost: 0 }],
  },
  serviceRow("service-memory", "HTTP service on PostgreSQL, with a memory tier", WITH_MEMORY),
];
