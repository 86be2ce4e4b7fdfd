// A client in a process of its own, which does what it is told and reports back.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createBreakwater } from "../../client";
import { connectTo } from "../../tools/servers";

const { address, prefix, task } = JSON.parse(process.argv[2]);
const redis = connectTo(address, { lazyConnect: true });
const open = () => createBreakwater({ redis, prefix, redisTimeout: 5000 });
const forEver = () => new Promise(() => process.send("started"));
const told = () => new Promise((resolve) => process.once("message", resolve));
const keysFrom = (first, count) => Array.from({ length: count }, (_, at) => first + at);
const rows = ({ keys }) => new Map(keys.map((key) => [key, { key }]));

async function useEverything(bw) {
  const [origin, bloom] = [bw.origin("db", { concurrency: 4 }), bw.bloom("ids", { capacity: 100 })];
  const cache = bw.cache("users", { ttl: "1m", memory: {}, copies: 2, tags: ["t"], origin, bloom });
  await cache.getOrSet(1, () => "row");
  await cache.writeThrough(2, () => "row");
  await cache.delete(1, { againAfter: "10m" });
  await cache.writeBehind({ flush() {} }).set(3, "row");
  cache.keepWarm([2], rows);
  await bw.lock("job");
}

async function footprint() {
  await new Promise((resolve) => setTimeout(resolve, 50));
  globalThis.gc();
  const timers = process.getActiveResourcesInfo().filter((kind) => kind !== "PipeWrap").length;
  return { heap: process.memoryUsage().heapUsed, timers, listeners: redis.eventNames().length };
}

const tasks = {
  load: () => open().cache("users", { ttl: "1m" }).getOrSet(1, forEver),
  write: () => open().cache("users", { ttl: "1m" }).writeThrough(1, forEver),
  async everything() {
    const bw = open();
    await useEverything(bw);
    await bw.close();
    process.disconnect();
  },
  async writerOutlivesClose() {
    const bw = createBreakwater({ redis, prefix });
    await bw.ready();
    let commit;
    await new Promise((started) => {
      const writer = () => new Promise((resolve) => started((commit = resolve)));
      bw.cache("users", { ttl: "1m" })
        .writeThrough(1, writer)
        .catch(({ code }) => process.send(code));
    });
    await bw.close();
    commit("row");
    await told();
    process.disconnect();
  },
  async readWhenTold() {
    const cache = open().cache("users", { ttl: "1m", memory: {} });
    while (cache.stats().memoryHits === 0) await cache.getOrSet(1, () => "old");
    process.send("holding");
    await told();
    process.send(await cache.getOrSet(1, () => "new"));
  },
  async cycles() {
    const sizes = [];
    for (let cycle = 1; cycle <= 60; cycle++) {
      const bw = open();
      await useEverything(bw);
      await bw.close();
      if (cycle === 10 || cycle === 60) sizes.push(await footprint());
    }
    process.send(sizes);
  },
  async reconnects() {
    const cache = open().cache("users", { ttl: "1m", memory: {} });
    const sizes = [];
    for (let cut = 1; cut <= 25; cut++) {
      await redis.ping();
      const nodes = redis.isCluster ? redis.nodes("master") : [redis];
      for (const node of nodes) await node.call("client", "kill", "skipme", "yes");
      const before = cache.stats().memoryHits;
      while (cache.stats().memoryHits === before)
        await cache.getOrSet(cut, () => new Promise((resolve) => setImmediate(resolve, "row")));
      if (cut === 5 || cut === 25) sizes.push(await footprint());
    }
    process.send(sizes);
  },
  async millionKeys() {
    const cache = open().cache("users", { ttl: "2s", memory: { maxEntries: 1000 } });
    const sizes = [];
    for (let first = 0; first < 1_000_000; first += 2000) {
      await cache.getOrSetMany(keysFrom(first, 2000), rows);
      if (first === 50_000 || first === 998_000) sizes.push(await footprint());
    }
    process.send(sizes);
  },
};

setFlagsFromString("--expose-gc");
globalThis.gc = runInNewContext("gc");
void tasks[task]();
