import { expect, test, vi } from "vitest";
import { describeTopologies } from "../../support";
import { pausedLoader, times } from "./loaders";

describeTopologies("stale values", (redis) => {
  const down = () => Promise.reject(new Error("down"));
  async function staleCache(options) {
    const bw = redis.breakwater();
    const cache = bw.cache("users", { ttl: "10m", ...options });
    await cache.set(1, "old");
    await cache.markStale(1);
    return { bw, cache };
  }

  test("a hundred reads from two clients get the old value at once, and one refreshes", async () => {
    const { bw, cache } = await staleCache({ staleWhileRevalidate: "1m" });
    const otherBw = redis.breakwater();
    const other = otherBw.cache("users", { ttl: "10m", staleWhileRevalidate: "1m" });
    const loader = pausedLoader();
    const reads = [cache, other].flatMap((each) => times(50, () => each.getOrSet(1, loader)));
    expect(new Set(await Promise.all(reads))).toEqual(new Set(["old"]));
    expect(await cache.get(1)).toBeUndefined();
    loader.finish("new");
    await Promise.all([bw.idle(), otherBw.idle()]);
    expect(await other.get(1)).toBe("new");
    expect(loader).toHaveBeenCalledOnce();
  });

  test("a large value is refreshed time after time", async () => {
    const { bw, cache } = await staleCache({ staleWhileRevalidate: "1m", loadTimeout: "5s" });
    const large = (round) => String(round).repeat(300_000);
    await cache.set(1, large(0));
    for (const round of [1, 2, 3, 4]) {
      await cache.markStale(1);
      expect((await cache.getOrSet(1, () => large(round)))[0]).toBe(String(round - 1));
      await bw.idle();
    }
  });

  test("a failed refresh is reported, and the origin is spared for a while", async () => {
    const { bw, cache } = await staleCache({ staleWhileRevalidate: "1m" });
    const failures = [];
    bw.on("refreshFailed", (event) => failures.push(event));
    const loader = vi.fn(down);
    expect(await cache.getOrSet(1, loader)).toBe("old");
    await bw.idle();
    expect(await cache.getOrSet(1, loader)).toBe("old");
    expect(loader).toHaveBeenCalledOnce();
    expect(failures).toEqual([{ cache: "users", key: "1", error: new Error("down") }]);
  });

  test("staleIfError serves the old value only when the load fails", async () => {
    const { bw, cache } = await staleCache({ staleIfError: "1m" });
    const [served, onResult] = [vi.fn(), vi.fn()];
    bw.on("staleServed", served);
    expect(await cache.getOrSet(1, down, { onResult })).toBe("old");
    expect(served).toHaveBeenCalledWith({ cache: "users", key: "1", error: new Error("down") });
    expect(onResult).toHaveBeenCalledWith(expect.objectContaining({ source: "redis", stale: true }));
    await cache.markStale(1);
    expect(await cache.getOrSet(1, () => "new")).toBe("new");
  });

  test("softTimeout serves the old value while the load goes on", async () => {
    const { bw, cache } = await staleCache({ staleIfError: "1m", softTimeout: 20 });
    const loader = pausedLoader();
    expect(await cache.getOrSet(1, loader)).toBe("old");
    loader.finish("new");
    await bw.idle();
    expect(await cache.get(1)).toBe("new");
  });

  test("a deleted value is not served as stale", async () => {
    const { cache } = await staleCache({ staleWhileRevalidate: "1m", staleIfError: "1m" });
    await cache.delete(1);
    await expect(cache.getOrSet(1, down)).rejects.toThrow("down");
  });

  test("a value whose tag was deleted is not served as stale", async () => {
    const { cache } = await staleCache({ staleWhileRevalidate: "1m", staleIfError: "2m", tags: ["t"] });
    await cache.deleteByTag("t");
    await expect(cache.getOrSet(1, down)).rejects.toThrow("down");
    await expect(cache.getOrSet(1, down, { staleWhileRevalidate: 0 })).rejects.toThrow("down");
  });

  test("the reader's windows bound staleness, however long the record is kept", async () => {
    const cache = redis
      .breakwater()
      .cache("users", { ttl: "1m", staleWhileRevalidate: "10s", staleIfError: "20s" });
    const client = redis.connect();
    const overdueBy = (key, ms) =>
      client.set(`${redis.prefix}e:users:${key}`, `1V${Date.now() - ms - 5},5|"old"`);
    await Promise.all([overdueBy(1, 1000), overdueBy(2, 11_000), overdueBy(3, 11_000), overdueBy(4, 21_000)]);
    expect(await cache.getOrSet(1, () => "new")).toBe("old");
    expect(await cache.getOrSet(2, () => "new")).toBe("new");
    expect(await cache.getOrSet(3, down)).toBe("old");
    await expect(cache.getOrSet(4, down)).rejects.toThrow("down");
  });

  test("refreshAhead starts one refresh while the value is still fresh", async () => {
    const bw = redis.breakwater();
    const cache = bw.cache("users", { ttl: "100s", refreshAhead: 0.8 });
    const client = redis.connect();
    await client.set(`${redis.prefix}e:users:early`, `1V${Date.now() - 10_000},100000|"old"`);
    await client.set(`${redis.prefix}e:users:late`, `1V${Date.now() - 81_000},100000|"old"`);
    const [loader, onResult] = [pausedLoader(), vi.fn()];
    for (const key of ["early", "late", "late"])
      expect(await cache.getOrSet(key, loader, { onResult })).toBe("old");
    expect(onResult.mock.calls.map(([{ stale }]) => stale)).toEqual([false, false, false]);
    loader.finish("new");
    await bw.idle();
    expect(await cache.getMany(["early", "late"])).toEqual(["old", "new"]);
    expect(loader).toHaveBeenCalledOnce();
  });
});
