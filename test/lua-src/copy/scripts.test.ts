import { expect, test } from "vitest";
import { readEntry } from "../../../lua-src/entry/record";
import { describeScripts } from "../../support";
import { age, exhaustible, HOUR, timeOf } from "../entry/support";

const HOME = '1V1700000000000,3600000,v2,red=1G1-x,7,1700003600000|{"a":"|,"}';

describeScripts("a copy", (scripts, redis) => {
  const key = () => scripts.key("c:{2hB}users:1");
  const claim = (lease: string) => scripts.call("copy.claim", key(), { lease });
  const fill = (lease: string, record = HOME, freshFor = HOUR) =>
    scripts.call("copy.fill", key(), { lease, record, freshFor });
  const stored = async () => readEntry((await scripts.client.get(key()))!);

  test("has one claimant at a time, for at most 2 s, and the claim can be sent twice", async () => {
    expect(await Promise.all(["a", "a", "b"].map(claim))).toEqual(["claimed", "claimed", "busy"]);
    await age(scripts.client, key(), 2000);
    expect(await Promise.all([claim("b"), fill("a"), fill("b")])).toEqual(["claimed", "lost", "filled"]);
  });

  test("keeps home's schema, tags and payload, and is fresh for 2 s from its claim", async () => {
    const [before, , , twice, copy, life] = await Promise.all([
      timeOf(scripts.client),
      claim("a"),
      fill("a"),
      fill("a", "1V1,1|2"),
      stored(),
      scripts.client.pttl(key()),
    ]);
    expect(twice).toBe("lost");
    expect(copy).toMatchObject({ freshFor: 2000, schema: "v2", tags: "red=1G1-x", payload: '{"a":"|,"}' });
    expect(copy!.filledAt).toBeGreaterThanOrEqual(before);
    expect(life).toBeGreaterThan(0);
    expect(life).toBeLessThanOrEqual(2000);
  });

  test("never outlives home's freshness, counted from the claim", async () => {
    await Promise.all([claim("a"), fill("a", "1N1,1|null", 1500)]);
    expect(await stored()).toMatchObject({ kind: "1N", freshFor: 1500 });
    await claim("b");
    await age(scripts.client, key(), 200);
    expect(await fill("b", HOME, 200)).toBe("dropped");
    expect(await redis.keys()).toEqual([]);
  });

  test("stays readable under a new claim, with its old end of freshness", async () => {
    const [, , record] = await Promise.all([claim("a"), fill("a"), scripts.client.get(key()), claim("b")]);
    expect((await scripts.client.get(key()))!.replace(/^1Lb,\d+,\d+,h\|/, "")).toBe(record);
  });

  test("that is dropped between its claim and its fill stays empty", async () => {
    const drop = () => scripts.call("copy.drop", key());
    await claim("a");
    expect([await drop(), await drop(), await fill("a")]).toEqual(["dropped", "dropped", "lost"]);
    expect(await redis.keys()).toEqual([]);
  });

  test("is given up with an empty record", async () => {
    expect(await Promise.all([claim("a"), fill("a", "", 0)])).toEqual(["claimed", "dropped"]);
    expect(await redis.keys()).toEqual([]);
  });

  test.each(["1", "2V1,1|1", "1T1,0,,,5,9|", "1La,1,2,h|1V1,1|1"])(
    "refuses the record %j",
    async (record) => {
      const [, refused, filled] = await Promise.all([claim("a"), fill("a", record).catch(String), fill("a")]);
      expect(refused).toContain("BADARG copy.fill: record must be");
      expect(filled).toBe("filled");
    },
  );

  test("is dropped when Redis is out of memory", async () => {
    const { own, client, exhaust } = await exhaustible(scripts);
    await client.set(key(), HOME);
    await exhaust();
    expect(await own.call("copy.drop", key())).toBe("dropped");
    expect(await client.exists(key())).toBe(0);
  });
});
