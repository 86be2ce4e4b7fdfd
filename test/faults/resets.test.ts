// Connections that break, or that lead to a demoted primary, while Redis itself is well.
import { describe, expect, test } from "vitest";
import { bundle } from "../../client/scripts/generated";
import { REPEATABLE_WRITES } from "../../client/transport/repeats";
import { untilInSync } from "../../tools/servers/fleet";
import { pausedLoader, times } from "../client/cache/loaders";
import { managed, ownRedis, proxyTo, skipAhead } from "../support";

const users = (bw, options = {}) => bw.cache("users", { ttl: "10m", ...options });

function watched(bw) {
  const alarms = [];
  for (const name of ["redisDown", "deletePending", "lockLost"]) bw.on(name, () => alarms.push(name));
  return { bw, cache: users(bw), alarms };
}

async function behindProxy(options = {}) {
  const redis = await ownRedis();
  const proxy = await proxyTo(redis);
  const client = watched(proxy.breakwater(options));
  await client.cache.set(1, "old", { tags: ["t"] });
  return { redis, proxy, other: users(redis.breakwater()), ...client };
}

const CALLS = {
  get: async ({ cache }) => expect(await cache.get(1)).toBe("old"),
  getOrSet: async ({ cache }) => expect(await cache.getOrSet(1, () => "loaded")).toBe("old"),
  delete: ({ cache }) => cache.delete(1).then(async () => expect(await cache.get(1)).toBeUndefined()),
  deleteByTag: ({ cache }) =>
    cache.deleteByTag("t").then(async () => expect(await cache.get(1)).toBeUndefined()),
  clear: ({ cache }) => cache.clear().then(async () => expect(await cache.get(1)).toBeUndefined()),
  markStale: ({ cache }) => cache.markStale(1),
  writeThrough: async ({ cache }) => expect(await cache.writeThrough(1, () => "new")).toBe("new"),
  tryLock: async ({ bw }) => expect(await bw.tryLock("job")).toBeDefined(),
  ready: ({ bw }) => bw.ready(),
};

test("every script that is listed as repeatable exists", () => {
  const names = Object.values(bundle).flatMap((group) => Object.values(group).map(({ name }) => name));
  expect(names).toEqual(expect.arrayContaining([...REPEATABLE_WRITES]));
});

describe("a reset", () => {
  test("of a forgotten connection goes unnoticed", async () => {
    const scene = await behindProxy();
    for (const call of Object.values(CALLS)) {
      await scene.cache.set(1, "old", { tags: ["t"] });
      scene.proxy.forget();
      await call(scene);
    }
    expect(scene.alarms).toEqual([]);
  });

  test("between a command and its reply goes unnoticed", async () => {
    const scene = await behindProxy();
    for (const call of Object.values(CALLS)) {
      await scene.cache.set(1, "old", { tags: ["t"] });
      const links = scene.proxy.links;
      for (const link of links) link.hold("replies");
      const outcome = call(scene);
      await expect.poll(() => scene.proxy.held("replies")).not.toBe("");
      scene.proxy.cut();
      await outcome;
    }
    expect(scene.alarms).toEqual([]);
  });

  test("after a pause is met by a ping, so that a set is sent only once", async () => {
    const { proxy, cache, other, alarms } = await behindProxy();
    proxy.forget();
    skipAhead(1100);
    await cache.set(1, "new");
    expect([await other.get(1), alarms]).toEqual(["new", []]);
  });

  test("of a claim is repaired under a new token, so that the first cannot undo a delete", async () => {
    const { redis, proxy, bw, cache, other } = await behindProxy();
    // After a run of misses, a read goes straight to its claim.
    await Promise.all(times(20, (key) => cache.getOrSet(`miss${key}`, () => key)));
    const [link] = proxy.links;
    link.hold("requests");
    const loader = pausedLoader();
    const read = cache.getOrSet(2, loader);
    await expect.poll(() => link.held("requests")).toMatch("users:2");
    link.resetClient();
    await loader.started;
    // The old token is given up in the background, which would remove the late lease if it came after it.
    await bw.idle();
    await other.delete(2);
    link.release();
    await expect.poll(() => redis.call("exists", `${redis.prefix}e:users:2`)).toBe(1);
    loader.finish("old");
    expect([await read, await other.get(2), cache.stats().unprotectedLoads]).toEqual(["old", undefined, 0]);
  });

  test("after a write-through's first step leaves no second mark behind", async () => {
    const { redis, proxy, cache } = await behindProxy();
    await cache.writeThrough(1, () => "first");
    proxy.links[0].hold("replies");
    const write = cache.writeThrough(1, () => "new");
    await expect.poll(() => proxy.held("replies")).toMatch("begun");
    proxy.cut();
    await write;
    expect(await redis.call("exists", `${redis.prefix}e:users:1`)).toBe(0);
  });

  test("keeps a key's changes in order", async () => {
    const { proxy, cache, other } = await behindProxy();
    proxy.forget();
    await Promise.all([cache.delete(1), cache.set(1, "new")]);
    expect(await other.get(1)).toBe("new");
  });

  test("never repeats a set, which would undo another process's delete", async () => {
    const { proxy, cache, other } = await behindProxy({ redisTimeout: 500 });
    proxy.links[0].hold("replies");
    const write = cache.set(1, "A").catch((error) => error.code);
    await expect.poll(() => other.get(1)).toBe("A");
    await other.delete(1);
    proxy.cut();
    expect(await write).toBe("REDIS_UNAVAILABLE");
    expect(proxy.links.map((link) => link.seen("requests")).join()).not.toContain('"A"');
    expect(await other.get(1)).toBeUndefined();
  });

  test("is told to a set only when that can no longer land over the caller's next one", async () => {
    const { redis, proxy, cache, other } = await behindProxy({ redisTimeout: 500 });
    const [link] = proxy.links;
    link.hold("requests");
    const write = cache.set(1, "A").catch((error) => error.code);
    await expect.poll(() => link.held("requests")).toMatch('"A"');
    const command = link
      .held("requests")
      .split(/\*\d+\r\n/)
      .find((each) => each.includes('"A"'));
    link.cut();
    expect(await write).toBe("REDIS_UNAVAILABLE");
    await other.set(1, "B");
    expect(await redis.call(...command.split("\r\n").filter((_, at) => at % 2 === 1))).toEqual(["late"]);
  });

  test("is repaired once for each command", async () => {
    const { proxy, cache } = await behindProxy();
    proxy.delay(100, "replies");
    const read = cache.get(1).catch((error) => error.code);
    for (let time = 0; time < 2; time++) {
      await expect.poll(() => proxy.held("replies"), { interval: 1 }).toMatch('"old"');
      proxy.cut();
    }
    expect(await read).toBe("REDIS_UNAVAILABLE");
  });
});

describe.each([
  ["with INFO", (proxy) => proxy],
  ["without INFO", (proxy) => managed(proxy, { unknown: ["info"] })],
])("a primary that is demoted behind one address, %s,", (_name, serve) => {
  async function pair() {
    const old = await ownRedis();
    const heir = await ownRedis({ args: ["--replicaof", "127.0.0.1", String(old.port)] });
    await untilInSync(heir, old);
    const proxy = await proxyTo(old);
    const client = watched((await serve(proxy)).breakwater());
    await client.cache.set(1, "old", { tags: ["t"] });
    const demote = async () => {
      await old.call("failover");
      await untilInSync(old, heir);
    };
    return { old, heir, proxy, demote, ...client };
  }

  test("is left for its successor, and no write notices", async () => {
    const { heir, proxy, demote, bw, cache, alarms } = await pair();
    await demote();
    proxy.pointAt(heir.address);
    await Promise.all([...times(100, (key) => cache.set(key % 50, key)), cache.delete(7), bw.tryLock("job")]);
    await bw.idle();
    expect(await cache.getMany([2, 7, 49])).toEqual([52, undefined, 99]);
    expect(alarms).toEqual([]);
  });

  test("is waited out while the address still leads to it", async () => {
    const { old, heir, proxy, demote, cache, alarms } = await pair();
    const [first] = proxy.links;
    await demote();
    const write = cache.set(2, "new");
    await expect.poll(() => first.open).toBe(false);
    const dials = async () => /total_connections_received:(\d+)/.exec(await old.call("info", "stats"))[1];
    const before = await dials();
    let asked = 0;
    // Each question is a connection too.
    await expect.poll(async () => (await dials()) - before - ++asked).toBeGreaterThan(1);
    proxy.pointAt(heir.address);
    await write;
    expect(alarms).toEqual([]);
  });

  test("is left by a process that only reads, which replays what its successor lacks", async () => {
    const { old, heir, proxy, bw, cache } = await pair();
    await cache.set(2, "old");
    await expect.poll(() => heir.call("get", `${heir.prefix}e:users:2`)).toContain("old");
    await heir.call("replicaof", "no", "one");
    await cache.delete(2);
    await old.call("replicaof", "127.0.0.1", heir.port);
    proxy.pointAt(heir.address);
    skipAhead(1100);
    expect(await cache.get(2)).toBeUndefined();
    await bw.idle();
    expect(await heir.call("exists", `${heir.prefix}e:users:2`)).toBe(0);
  });
});
