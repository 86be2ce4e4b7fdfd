import { expect, test, vi } from "vitest";
import { describeTopologies } from "../../support";
import { pausedLoader, times } from "./loaders";

describeTopologies("writes", (redis) => {
  const cacheOf = (options = {}) => redis.breakwater().cache("users", { ttl: "10m", ...options });

  test("versions are exact past 14 digits and up to 64 bits, and an equal one is not stored", async () => {
    const cache = cacheOf();
    const versions = [1700000000000001, 1700000000000002, 1700000000000001, 1700000000000002];
    const stored = await Promise.all(versions.map((version, at) => cache.setIfNewer(1, at, version)));
    expect([stored, await cache.get(1)]).toEqual([[true, true, false, false], 1]);
    expect(await cache.setIfNewer(1, "a", 2n ** 64n - 2n)).toBe(true);
    expect(await cache.setIfNewer(1, "b", 2n ** 64n - 1n)).toBe(true);
    await cache.delete(1);
    expect(await cache.setIfNewer(1, "a", 2n ** 64n - 2n)).toBe(false);
  });

  test("after a delete at version 6, a lagging replica's 5 is neither stored nor returned", async () => {
    const cache = cacheOf({ versionOf: (row) => row.version });
    await cache.delete(1, { version: 6 });
    const loader = vi.fn(() => ({ version: 6 })).mockReturnValueOnce({ version: 5 });
    expect(await cache.getOrSet(1, loader)).toEqual({ version: 6 });
    await cache.set(1, { version: 5 });
    expect(await cache.get(1)).toEqual({ version: 6 });
    await cache.delete(1, { version: 7 });
    await expect(cache.getOrSet(1, loader, { loadTimeout: 500 })).rejects.toThrow(/version older/);
  });

  test.each([{}, { tags: ["t"] }])("writes that are not awaited apply in order, with %o", async (options) => {
    const cache = cacheOf(options);
    const writes = times(100, (at) => [
      cache.set(1, at),
      cache.set(2, at),
      cache.delete(2),
      cache.set(1, -at),
    ]);
    await Promise.all(writes.flat());
    expect(await cache.getMany([1, 2])).toEqual([-99, undefined]);
  });

  test("clear empties its own cache only, even under a prefix that looks like a pattern", async () => {
    const [odd, other] = ["[a]*", "ab"].map((end) => redis.breakwater({ prefix: redis.prefix + end }));
    const caches = [
      odd.cache("users", { ttl: "1m" }),
      odd.cache("users2", { ttl: "1m" }),
      other.cache("users", { ttl: "1m" }),
    ];
    for (const cache of caches) await Promise.all(times(50, (key) => cache.set(key, "row")));
    await caches[0].clear();
    const left = caches.map(
      async (cache) => (await cache.getMany(times(50, (key) => key))).filter(Boolean).length,
    );
    expect(await Promise.all(left)).toEqual([0, 50, 50]);
  });

  test("againAfter removes what a lagging replica put back", async () => {
    const bw = redis.breakwater();
    const cache = bw.cache("users", { ttl: "1m" });
    await cache.delete(1, { againAfter: 700 });
    expect(await cache.getOrSet(1, () => "lagging")).toBe("lagging");
    await bw.idle();
    expect(await cache.get(1)).toBeUndefined();
  });

  test("close sends a second delete early rather than never", async () => {
    const bw = redis.breakwater();
    await bw.cache("users", { ttl: "1m" }).delete(1, { againAfter: "10m" });
    const other = cacheOf();
    await other.set(1, "lagging");
    await bw.close();
    expect(await other.get(1)).toBeUndefined();
  });

  test("a read after an undisturbed write-through is a hit, and undefined deletes", async () => {
    const [here, there] = [cacheOf(), cacheOf()];
    expect(await here.writeThrough(1, ({ key }) => ({ key }))).toEqual({ key: 1 });
    expect(await there.get(1)).toEqual({ key: 1 });
    await here.writeThrough(1, () => undefined);
    expect(await redis.keys()).toEqual([]);
  });

  test.each([
    [0, 1],
    [1, 0],
  ])("racing writers leave nothing, when %i returns before %i", async (...order) => {
    const caches = [cacheOf(), cacheOf()];
    const writers = [pausedLoader(), pausedLoader()];
    const writes = [];
    for (const at of [0, 1]) {
      writes.push(caches[at].writeThrough(1, writers[at]));
      await writers[at].started;
    }
    for (const at of order) {
      writers[at].finish(at);
      await writes[at];
      expect(await caches[at].get(1)).toBeUndefined();
    }
    expect(await redis.keys()).toEqual([]);
  });

  test("nothing is stored while a writer may yet commit, whatever else happens to the key", async () => {
    const [here, there] = [cacheOf(), cacheOf()];
    await here.set(1, "before");
    const writer = pausedLoader();
    const write = here.writeThrough(1, writer);
    await writer.started;
    await there.delete(1);
    await there.set(1, "before");
    expect(await there.getOrSet(1, () => "before")).toBe("before");
    expect(await there.get(1)).toBeUndefined();
    writer.finish("after");
    await write;
  });

  test("a writer may read its own key", async () => {
    const cache = cacheOf();
    expect(await cache.writeThrough(1, async () => (await cache.getOrSet(1, () => 1)) + 1)).toBe(2);
    expect(await cache.get(1)).toBe(2);
  });

  test("a writer that throws leaves nothing, and one whose value is refused says that it committed", async () => {
    const cache = cacheOf();
    await cache.set(1, "before");
    await expect(cache.writeThrough(1, () => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
    const value = { run() {} };
    await expect(cache.writeThrough(2, () => value)).rejects.toMatchObject({
      code: "COMMITTED_NOT_CACHED",
      value,
    });
    expect(await redis.keys()).toEqual([]);
  });

  test("a writer past loadTimeout rejects, and the cache still follows its late commit", async () => {
    const bw = redis.breakwater();
    const cache = bw.cache("users", { ttl: "1m" });
    await cache.writeThrough(1, () => "before");
    const writer = pausedLoader();
    await expect(cache.writeThrough(1, writer, { loadTimeout: 500 })).rejects.toThrow(/may still commit/);
    expect((await writer.started).signal.aborted).toBe(true);
    writer.finish("late");
    await bw.idle();
    expect(["late", undefined]).toContain(await cache.get(1));
  });
});
