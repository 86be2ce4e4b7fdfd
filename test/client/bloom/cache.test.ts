import { expect, test, vi } from "vitest";
import { describeSingle, describeTopologies, ownRedis, type TestRedis } from "../../support";
import { pausedRebuild, range, shardKey, SMALL } from "./support";

const load = ({ key }: { key: unknown }) => `row ${String(key)}`;

async function guarded(redis: Pick<TestRedis, "breakwater">) {
  const bw = redis.breakwater();
  const bloom = bw.bloom("ids", SMALL);
  await bloom.rebuild(range(0, 100));
  return { bloom, cache: bw.cache<string, number>("rows", { ttl: "1m", bloom }) };
}

describeTopologies("A cache with a Bloom filter", (redis) => {
  test("loads known keys, and neither loads nor stores 1,000 unknown ones", async () => {
    const { cache } = await guarded(redis);
    const before = await redis.keys();
    const loader = vi.fn(load);
    const answers = await Promise.all(range(1000, 2000).map((id) => cache.getOrSet(id, loader)));
    expect(new Set(answers)).toEqual(new Set([undefined]));
    expect(loader).not.toHaveBeenCalled();
    expect(await redis.keys()).toEqual(before);
    expect(await cache.getOrSet(7, loader)).toBe("row 7");
  });

  test("hands a batch loader only the keys that may exist", async () => {
    const { cache } = await guarded(redis);
    const loader = vi.fn(({ keys }: { keys: number[] }) => new Map(keys.map((key) => [key, load({ key })])));
    expect(await cache.getOrSetMany([1, 1000, 2], loader)).toEqual(["row 1", undefined, "row 2"]);
    expect(loader.mock.calls.flatMap(([{ keys }]) => keys).sort()).toEqual([1, 2]);
  });

  test("adds the key of every write and delete", async () => {
    const { bloom, cache } = await guarded(redis);
    await cache.set(1000, "set");
    await cache.setIfNewer(1001, "newer", 1);
    await cache.delete(1002);
    await cache.deleteMany([1003, 1004]);
    await cache.writeThrough(1005, () => "written");
    expect(await bloom.hasMany(range(1000, 1007))).toEqual([true, true, true, true, true, true, false]);
    expect(await cache.getOrSet(1002, load)).toBe("row 1002");
  });

  test("keeps the key of a write-through that commits after a rebuild has listed the table", async () => {
    const { bloom, cache } = await guarded(redis);
    await cache.writeThrough(1000, async () => {
      await bloom.rebuild(range(0, 100));
      return "written";
    });
    expect(await bloom.has(1000)).toBe(true);
  });

  test("loads a known key during a rebuild and after its shard is evicted", async () => {
    const { bloom, cache } = await guarded(redis);
    const { resume, done } = await pausedRebuild(bloom, range(0, 100));
    expect(await cache.getOrSet(99, load)).toBe("row 99");
    resume.open();
    await done;
    await redis.connect().del(shardKey(redis.prefix, 98));
    expect(await cache.getOrSet(98, load)).toBe("row 98");
  });
});

describeSingle("The bloom option", (redis) => {
  test("takes only a filter", () => {
    const options = { ttl: "1m", bloom: { capacity: 10 } as never };
    expect(() => redis.breakwater().cache("rows", options)).toThrow("a filter from bw.bloom()");
  });
});

test("Refused keys change nothing in Redis", async () => {
  const server = await ownRedis();
  const { cache } = await guarded(server);
  const changes = async () => /rdb_changes_since_last_save:(\d+)/.exec(String(await server.call("INFO")))![1];
  const before = await changes();
  await Promise.all(range(1000, 1200).map((id) => cache.getOrSet(id, load)));
  expect(await changes()).toBe(before);
});
