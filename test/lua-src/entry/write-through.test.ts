import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { age, entryAt, HOUR, listen, MINUTE, minutesLeft, timeOf } from "./support";

describeScripts("entry.beginWrite and entry.finishWrite", (scripts, redis) => {
  test("a lone writer hides the old value, stores the new one and wakes readers", async () => {
    const entry = entryAt(scripts);
    await entry.set("1");
    expect([await entry.begin("w"), await entry.begin("w")]).toEqual(["begun", "begun"]);
    expect(await entry.claim("a", { staleWhileRevalidate: HOUR })).toEqual(["writing"]);
    const heard = await listen(redis, entry.channel);
    expect(await entry.finish("w", "2")).toBe("stored");
    expect(await heard()).toEqual([`change ${entry.key}`, `wake ${entry.key}`]);
    expect(await entry.claim("a")).toEqual(["fresh", expect.stringMatching(/\|2$/), ""]);
  });

  test("a finish that is sent again cannot put its value over a later one", async () => {
    const entry = entryAt(scripts);
    await Promise.all([entry.begin("w"), entry.finish("w", "1"), entry.set("2")]);
    expect(await entry.finish("w", "1")).toBe("deleted");
    expect(await redis.keys()).toEqual([]);
  });

  test("an empty payload deletes, and null is a 'not found'", async () => {
    const entry = entryAt(scripts);
    await entry.begin("w");
    expect(await entry.finish("w", "")).toBe("deleted");
    expect(await redis.keys()).toEqual([]);
    await Promise.all([entry.begin("x"), entry.finish("x", "null")]);
    expect(await entry.verdict("a")).toBe("not-found");
  });

  test("writers that overlap both delete, and readers are held off until the last has finished", async () => {
    const entry = entryAt(scripts);
    await Promise.all([entry.begin("w"), entry.begin("x")]);
    expect(await entry.finish("x", "2")).toBe("deleted");
    expect(await entry.claim("a")).toEqual(["writing"]);
    expect(await entry.finish("w", "1")).toBe("deleted");
    expect(await redis.keys()).toEqual([]);
  });

  test.each(["set", "delete", "markStale"] as const)(
    "after a %s in between, nothing is kept",
    async (how) => {
      const entry = entryAt(scripts);
      await entry.begin("w");
      await entry[how]("1");
      expect(await entry.claim("a")).toEqual(["writing"]);
      expect(await entry.finish("w", "2")).toBe("deleted");
      expect(await entry.claim("a")).toEqual(["load"]);
    },
  );

  test("a writer that outlives its mark deletes what was loaded meanwhile", async () => {
    const entry = entryAt(scripts);
    await entry.begin("w");
    expect(await entry.renew("w", 3 * MINUTE)).toBe("renewed");
    expect(await minutesLeft(scripts.client, entry.key)).toBe(3);
    await age(scripts.client, entry.key, 2 * MINUTE);
    expect(await entry.claim("a")).toEqual(["writing"]);
    await age(scripts.client, entry.key, MINUTE);
    await Promise.all([entry.claim("a"), entry.fill("a", '"before the commit"')]);
    expect([await entry.renew("w"), await entry.finish("w", "2")]).toEqual(["lost", "deleted"]);
    expect(await redis.keys()).toEqual([]);
  });

  test("an older version is not stored, nor a write begun before notBefore", async () => {
    const entry = entryAt(scripts);
    await Promise.all([entry.set("1", { version: 7 }), entry.begin("w")]);
    expect(await entry.finish("w", "2", { version: 6 })).toBe("deleted");
    await entry.begin("x", HOUR);
    await age(scripts.client, entry.key, MINUTE);
    const notBefore = await timeOf(scripts.client);
    expect(await entry.finish("x", "3", { version: 8, notBefore })).toBe("deleted");
    expect(await entry.set("4", { version: 8 })).toBe("not-newer");
  });

  test("the 101st writer is told that the entry is crowded, and its finish deletes", async () => {
    const entry = entryAt(scripts);
    const replies = await Promise.all(Array.from({ length: 101 }, (_, writer) => entry.begin(`w${writer}`)));
    expect(replies).toEqual([...Array<string>(100).fill("begun"), "crowded"]);
    expect(await entry.finish("w100", "1")).toBe("deleted");
    expect(await entry.renew("w99")).toBe("renewed");
  });
});
