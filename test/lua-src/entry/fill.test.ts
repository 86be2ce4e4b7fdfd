import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import type { Args } from "./support";
import { age, entryAt, HOUR, listen, MINUTE, minutesLeft, READING, storing } from "./support";

describeScripts("entry.fill", (scripts, redis) => {
  test("stores the payload byte for byte, for its freshness and its stale window", async () => {
    const entry = entryAt(scripts);
    const payload = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    await entry.claim("a");
    expect(await entry.fill("a", payload, { staleFor: 5 * MINUTE })).toBe(HOUR);
    const record = (await scripts.client.getBuffer(entry.key))!;
    expect(record.subarray(0, -256).toString()).toMatch(/^1V\d{13},3600000\|$/);
    expect(record.subarray(-256)).toEqual(payload);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(65);
  });

  test("is refused without the lease, and so changes nothing when it is sent twice", async () => {
    const entry = entryAt(scripts);
    expect(await entry.fill("a", "1")).toBe("lost");
    expect(await redis.keys()).toEqual([]);
    await entry.claim("a");
    expect(await entry.fill("b", "2")).toBe("lost");
    await entry.fill("a", "1");
    const record = await scripts.client.get(entry.key);
    expect(await entry.fill("a", "1", { ttl: MINUTE })).toBe("lost");
    expect(await scripts.client.get(entry.key)).toBe(record);
  });

  test.each(["delete", "set", "markStale", "begin", "evict"] as const)("%s voids the lease", async (how) => {
    const entry = entryAt(scripts);
    await entry.set("0");
    await entry.claim("a", { schema: "other" });
    if (how === "evict") await scripts.client.del(entry.key);
    else await (how === "delete" ? entry.delete() : entry[how]("1"));
    expect([await entry.renew("a"), await entry.fill("a", '"old"')]).toEqual(["lost", "lost"]);
    expect(String(await scripts.client.get(entry.key))).not.toContain("old");
  });

  test("a 'not found' lives for notFoundTtl, at most ttl, and with 0 is not cached", async () => {
    const filled = async (id: string, args: Args) => {
      const entry = entryAt(scripts, id);
      await entry.claim("a");
      const freshFor = await entry.fill("a", "", { staleFor: HOUR, ...args });
      return [freshFor, await minutesLeft(scripts.client, entry.key)];
    };
    expect(await filled("1", { notFoundTtl: 2 * MINUTE })).toEqual([2 * MINUTE, 2]);
    expect(await filled("2", { notFoundTtl: HOUR, ttl: 3 * MINUTE })).toEqual([3 * MINUTE, 3]);
    expect((await filled("3", { notFoundTtl: 0 }))[0]).toBe(0);
    expect(await redis.keys()).toHaveLength(2);
  });

  test.each([1, 1000])("jitter spreads expiries evenly below ttl, with %i key(s) a command", async (size) => {
    const channel = scripts.key("e:users");
    const keys = Array.from({ length: 1000 }, (_, id) => `${channel}:${id}`);
    const each = (some: string[], args: Args) => some.map((key): [string, Args] => [key, args]);
    await scripts.callMany("entry.getOrClaim", each(keys, { lease: "a" }), READING);
    const commands = Array.from({ length: 1000 / size }, (_, at) =>
      scripts.callMany(
        "entry.fill",
        each(keys.slice(at * size, (at + 1) * size), { lease: "a", payload: "1", ttl: HOUR }),
        { ...storing(channel), notBefore: 0, jitter: 0.5 },
      ),
    );
    const lives = (await Promise.all(commands)).flat() as number[];
    expect(lives.filter((life) => life <= HOUR / 2 || life > HOUR)).toEqual([]);
    for (let fifth = 0; fifth < 5; fifth++) {
      const count = lives.filter((life) => Math.floor((HOUR - life) / (HOUR / 10)) === fifth).length;
      // Six standard deviations.
      expect(Math.abs(count - 200)).toBeLessThan(76);
    }
    const shortest = Math.min(...lives);
    expect(await scripts.client.pttl(keys[lives.indexOf(shortest)]!)).toBeLessThanOrEqual(shortest);
  });

  test("publishes a wake-up only if somebody waits, and never a change", async () => {
    const [alone, awaited] = [entryAt(scripts, "1"), entryAt(scripts, "2")];
    const heard = await listen(redis, alone.channel);
    await Promise.all([alone.claim("a"), awaited.claim("a"), awaited.claim("b")]);
    await Promise.all([awaited.claim("a"), awaited.renew("a")]);
    await Promise.all([alone.fill("a", "1"), awaited.fill("a", "1")]);
    expect(await heard()).toEqual([`wake ${awaited.key}`]);
  });
});

describeScripts("entry.renew", (scripts, redis) => {
  test("keeps a lease past its first end, for its holder only", async () => {
    const entry = entryAt(scripts);
    await entry.claim("a");
    expect(await entry.renew("b", HOUR)).toBe("lost");
    expect([await entry.renew("a", 5 * MINUTE), await entry.renew("a", 5 * MINUTE)]).toEqual([
      "renewed",
      "renewed",
    ]);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(5);
    await age(scripts.client, entry.key, 2 * MINUTE);
    expect(await entry.verdict("b")).toBe("wait");
  });

  test("does not take a lost lease again, or shorten the life of the value under a lease", async () => {
    const entry = entryAt(scripts);
    expect(await entry.renew("a")).toBe("lost");
    expect(await redis.keys()).toEqual([]);
    await entry.set("1");
    await entry.claim("a", { schema: "other" });
    await entry.renew("a");
    expect(await minutesLeft(scripts.client, entry.key)).toBe(60);
  });
});

describeScripts("entry.abandon", (scripts, redis) => {
  test("a failed cold load leaves nothing and wakes its waiters, whatever the back-off", async () => {
    const entry = entryAt(scripts);
    const heard = await listen(redis, entry.channel);
    await Promise.all([entry.claim("a"), entry.claim("b")]);
    expect(await entry.abandon("b")).toBe("lost");
    expect([await entry.abandon("a", HOUR), await entry.abandon("a", HOUR)]).toEqual(["abandoned", "lost"]);
    expect(await heard()).toEqual([`wake ${entry.key}`]);
    expect(await redis.keys()).toEqual([]);
  });

  test("without a back-off it leaves the entry as it was", async () => {
    const entry = entryAt(scripts);
    await entry.set("1");
    const record = await scripts.client.get(entry.key);
    await entry.claim("a", { schema: "other" });
    await entry.abandon("a");
    expect(await scripts.client.get(entry.key)).toBe(record);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(60);
  });

  test.each([
    ["staleWhileRevalidate", "refresh"],
    ["staleIfError", "load"],
  ])("under %s the old value is served without a load until the back-off ends", async (name, verdict) => {
    const entry = entryAt(scripts);
    const window = { [name]: HOUR };
    await entry.set("1", { staleFor: HOUR });
    await age(scripts.client, entry.key, HOUR);
    await entry.claim("a", window);
    await entry.abandon("a", 5 * MINUTE);
    expect(await entry.renew("a")).toBe("lost");
    expect(await entry.verdict("b", window)).toBe("stale");
    await age(scripts.client, entry.key, 5 * MINUTE);
    expect(await entry.verdict("b", window)).toBe(verdict);
  });

  test("a back-off does not hold up a caller who may not be served the old value", async () => {
    const entry = entryAt(scripts);
    await entry.set("1", { schema: "old" });
    await entry.claim("a");
    await entry.abandon("a", HOUR);
    expect(await entry.claim("b")).toEqual(["load"]);
  });
});
