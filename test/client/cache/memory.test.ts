import { expect, test, vi } from "vitest";
import { describeTopologies, ownRedis, proxyTo } from "../../support";
import { CHANGES, fromMemory, times } from "./loaders";

const options = { ttl: "10m", memory: { maxEntries: 100 }, tags: ["all"] };

describeTopologies("the memory tier", (redis) => {
  const cacheOf = (more = {}) => redis.breakwater().cache("users", { ...options, ...more });

  test.each(CHANGES)(
    "%s reaches this process at once, and others by message",
    async (_name, change, after) => {
      const [here, there] = [cacheOf(), cacheOf()];
      await here.set(1, "v1");
      for (const cache of [here, there]) expect(await fromMemory(cache, 1)).toBe("v1");
      await change(here);
      expect(await here.get(1)).toBe(after);
      await expect.poll(() => there.get(1)).toBe(after);
    },
  );

  test("a change through a cache of the same name without memory reaches it at once", async () => {
    const bw = redis.breakwater();
    const cache = bw.cache("users", options);
    await cache.set(1, "v1");
    await fromMemory(cache, 1);
    await bw.cache("users", { ttl: "1m" }).delete(1);
    expect(await cache.get(1)).toBeUndefined();
  });

  test.each(["delete", "clear"])("%s reaches a value that Redis has evicted", async (method) => {
    const [here, there] = [cacheOf(), cacheOf()];
    await here.set(1, "v1");
    await fromMemory(there, 1);
    await redis.connect().del(`${redis.prefix}e:users:1`);
    await here[method](1);
    await expect.poll(() => there.get(1)).toBeUndefined();
  });

  test("it ends with the entry's freshness", async () => {
    const cache = cacheOf({ staleIfError: "1m" });
    await cache.set(0, "warm-up");
    await fromMemory(cache, 0);
    await cache.getOrSet(1, () => "v1", { ttl: 300 });
    const plain = cacheOf({ memory: undefined });
    await expect.poll(() => plain.get(1)).toBeUndefined();
    expect(await cache.get(1)).toBeUndefined();
  });

  test.each([
    [{ maxEntries: 10 }, 10],
    [{ maxBytes: 5600 }, 5],
  ])("it is bounded by %o", async (memory, entries) => {
    const cache = cacheOf({ memory });
    await cache.set(0, "warm-up");
    await fromMemory(cache, 0);
    await Promise.all(times(50, (key) => cache.getOrSet(key + 1, () => "x".repeat(1000))));
    expect(cache.stats().memoryEntries).toBe(entries);
  });
});

async function behindProxy() {
  const redis = await ownRedis();
  const proxy = await proxyTo(redis);
  const cache = proxy.breakwater().cache("users", { ...options, tags: undefined });
  const writer = redis.breakwater().cache("users", { ttl: "10m" });
  await writer.set(1, "v1");
  await fromMemory(cache, 1);
  return { proxy, cache, writer };
}

test("a change whose message overtakes the reply to a read keeps that reply out of memory", async () => {
  const { proxy, cache, writer } = await behindProxy();
  await writer.set(2, "overtaken");
  const commands = proxy.link(/mget/i);
  commands.hold("replies");
  const read = cache.get(2);
  await expect.poll(() => commands.held("replies")).toMatch("overtaken");
  await writer.set(2, "v2");
  await writer.delete(1);
  await expect.poll(() => cache.stats().memoryEntries).toBe(0);
  commands.release();
  expect(await read).toBe("overtaken");
  expect(await cache.get(2)).toBe("v2");
});

test("when messages silently stop, so does the old value, and memory resumes afterwards", async () => {
  const { proxy, cache, writer } = await behindProxy();
  proxy.link(/subscribe/i).drop();
  await writer.set(1, "v2");
  // Two seconds pass for the client's clock, without a wait in the test.
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 2000);
  const value = await cache.get(1);
  later.mockRestore();
  expect(value).toBe("v2");
  await expect.poll(() => proxy.links.length).toBeGreaterThan(1);
  await writer.set(1, "v3");
  await expect.poll(() => cache.get(1)).toBe("v3");
  expect(await fromMemory(cache, 1)).toBe("v3");
});
