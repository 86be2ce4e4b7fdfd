import { expect, test } from "vitest";
import { describeTopologies } from "../../support";
import { rowsOf, times } from "./loaders";

describeTopologies("tags", (redis) => {
  const tags = (key) => [key % 2 ? "odd" : "even", "all"];

  test("deleteByTag removes one key, and with it every entry of that tag in that cache", async () => {
    const bw = redis.breakwater();
    const [users, orders] = ["users", "orders"].map((name) => bw.cache(name, { ttl: "1m", tags }));
    const keys = times(100, (at) => at);
    for (const cache of [users, orders]) await cache.getOrSetMany(keys, rowsOf(String));
    const before = await redis.keys();
    await users.deleteByTag("odd");
    expect(await redis.keys()).toEqual(before.filter((key) => key !== `${redis.prefix}t:users:odd`));
    expect(await users.getMany(keys)).toEqual(keys.map((key) => (key % 2 ? undefined : String(key))));
    expect(await orders.get(1)).toBe("1");
    expect(await users.getOrSet(1, () => "new")).toBe("new");
    expect(await users.getMany([1, 3])).toEqual(["new", undefined]);
  });

  test("tags given to one call bind readers that know nothing of them", async () => {
    const [here, there] = times(2, () => redis.breakwater().cache("users", { ttl: "1m" }));
    await here.set(1, "row", { tags: ["a=b&c|d, ü"] });
    expect(await there.get(1)).toBe("row");
    await there.deleteByTag("a=b&c|d, ü");
    expect(await here.get(1)).toBeUndefined();
  });

  test("an evicted token costs a load, and its successor revives nothing", async () => {
    const cache = redis.breakwater().cache("users", { ttl: "1m", tags: ["all"] });
    await cache.set(1, "old");
    await redis.connect().del(`${redis.prefix}t:users:all`);
    await cache.set(2, "other");
    expect(await cache.getMany([1, 2])).toEqual([undefined, "other"]);
  });

  test.each(["1h", () => "1h"])("a token outlives its entries and then expires, with ttl %s", async (ttl) => {
    const bw = redis.breakwater();
    await bw.cache("users", { ttl, staleIfError: "1h", tags: ["all"] }).getOrSet(1, () => "row");
    await bw.idle();
    const client = redis.connect();
    const token = await client.pttl(`${redis.prefix}t:users:all`);
    expect(token).toBeGreaterThan(await client.pttl(`${redis.prefix}e:users:1`));
    expect(token).toBeLessThan(2 * 3_600_000 + 60_000);
  });
});
