import { expect, test, vi } from "vitest";
import { createBreakwater } from "../../../client";
import { describeSingle } from "../../support";
import { rowsOf, times } from "./loaders";

describeSingle("bad input", (redis) => {
  const cacheOf = (options = {}) => redis.breakwater().cache("users", { ttl: "10m", ...options });

  test.each([NaN, -1, 0, "10 parsecs", "600", undefined])("a ttl of %o is refused by name", (ttl) => {
    expect(() => cacheOf({ ttl })).toThrow(/^ttl must be/);
  });

  test.each([
    [{ staleWhileRevalidat: "1m" }, /Did you mean "staleWhileRevalidate"/],
    [{ jitter: 2 }, /^jitter/],
    [{ copies: 129 }, /^copies/],
    [{ tags: "one" }, /^tags/],
    [{ tags: times(101, String) }, /^tags/],
    [{ tags: ["x".repeat(257)] }, /^A tag/],
    [{ tags: times(10, (at) => at + "語".repeat(250)) }, /16 KB/],
    [{ schema: "x".repeat(129) }, /^schema/],
    [{ memory: { max: 1 } }, /"max" for memory/],
    [{ origin: {} }, /origin/],
    [{ bloom: {} }, /bloom/],
  ])("the options %o are refused", (options, message) => {
    expect(() => cacheOf(options)).toThrow(message);
  });

  test("the largest key and tag list work", async () => {
    const cache = cacheOf({ tags: times(100, (at) => String(at).padEnd(100, "x")) });
    const key = "k".repeat(4096);
    await cache.set(key, 1);
    expect(await cache.get(key)).toBe(1);
  });

  test.each([undefined, NaN, 2 ** 53, "", "\ud800", "k".repeat(4097)])(
    "bad key %# writes nothing",
    async (key) => {
      const cache = cacheOf();
      const loader = rowsOf(String);
      const calls = [
        cache.getOrSet(key, loader),
        cache.getOrSetMany([1, key], loader),
        cache.get(key),
        cache.set(key, 1),
        cache.setIfNewer(key, 1, 1),
        cache.delete(key),
        cache.deleteMany([1, key]),
        cache.markStale(key),
        cache.writeThrough(key, loader),
      ];
      for (const { reason } of await Promise.allSettled(calls))
        expect(reason?.message).toMatch(/^key must be/);
      expect(loader).not.toHaveBeenCalled();
      expect(await redis.keys()).toEqual([]);
    },
  );

  test("a call's misspelt option, a string of keys and too long a list are refused", async () => {
    const cache = cacheOf();
    await expect(cache.getOrSet(1, () => 1, { TTL: "1m" })).rejects.toThrow(/Did you mean "ttl"/);
    await expect(cache.getMany("abc")).rejects.toThrow(/^keys must be a list/);
    await expect(cache.getMany(new Array(1_000_001).fill(1))).rejects.toThrow(/at most 1,000,000/);
  });

  test("a callback that throws fails its own call, and leaves nothing", async () => {
    const bw = redis.breakwater();
    const fail = () => {
      throw new Error("mine");
    };
    for (const name of ["ttl", "tags", "versionOf", "copies", "validKey"]) {
      const cache = bw.cache(name, { ttl: "1m", [name]: fail });
      await expect(cache.getOrSet(1, () => 1)).rejects.toThrow("mine");
    }
    await bw.idle();
    expect(await redis.keys()).toEqual([]);
  });

  test("a key that validKey refuses is undefined, without Redis or a load", async () => {
    const cache = cacheOf({ validKey: (key) => key > 0 });
    const loader = vi.fn();
    expect(await cache.getOrSet(-1, loader)).toBeUndefined();
    expect(loader).not.toHaveBeenCalled();
    expect(await redis.keys()).toEqual([]);
  });

  test("a bad address, name or event is refused, and no password is repeated", () => {
    expect(() => createBreakwater({ redis: "http://user:secret@127.0.0.1" })).toThrow(/^(?!.*secret)/);
    expect(() => createBreakwater({})).toThrow(/redis must be/);
    expect(() => redis.breakwater().cache("a:b", { ttl: 1 })).toThrow(/name/);
    expect(() => redis.breakwater().on("redisdown", () => {})).toThrow(/redisDown/);
  });
});
