import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts } from "../../support";

type Hottest = ["ranked", number, [string, number][]];
const tallyOf = (items: [string, number][]) => items.map(([key, reads]) => `${reads}:${key},`).join("");
const bytes = fc.uint8Array({ maxLength: 60 }).map((each) => Buffer.from(each));

/** The ranking as its documentation tells it. */
class Model {
  reads = 0;
  keys: [string, number][] = [];
  tokens: string[] = [];

  merge(token: string, reads: number, tally: [string, number][], halvings: number) {
    const fade = (count: number) => Math.floor(count / 2 ** halvings);
    const counts = new Map(this.keys.map(([key, count]) => [key, fade(count)]));
    for (const [key, count] of tally) counts.set(key, (counts.get(key) ?? 0) + count);
    this.reads = fade(this.reads) + reads;
    this.keys = [...counts]
      .filter(([, count]) => count > 0)
      .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? 1 : -1))
      .slice(0, 256);
    this.tokens = [token, ...this.tokens].slice(0, 16);
  }
}

describeScripts("the ranking of hot keys", (scripts) => {
  async function header(key: string) {
    const [member = ""] = await scripts.client.zrange(key, "0", "0");
    return { member, period: Number(member.split("|")[1]) };
  }

  async function age(key: string, halfLives: number) {
    const { member, period } = await header(key);
    if (member === "" || halfLives === 0) return;
    await scripts.client.zadd(key, -1, member.replace(/\|\d+/, `|${period - halfLives}`));
    await scripts.client.zrem(key, member);
  }

  test("any run of merges, repeats and pauses leaves what the model does", async () => {
    const item = fc.tuple(
      fc.nat(2000).map(String),
      fc.oneof(fc.integer({ min: 1, max: 20 }), fc.constant(1e12)),
    );
    const step = fc.record({
      token: fc.nat(40).map(String),
      reads: fc.nat(),
      tally: fc.array(item, { maxLength: 64, size: "max" }),
      pause: fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 3, 5000),
    });
    const seen = new Set<string>();
    const key = scripts.key("h");
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
        await scripts.client.del(key);
        const model = new Model();
        for (const { token, reads, tally, pause } of steps) {
          await age(key, pause);
          const before = (await header(key)).period;
          const reply = await scripts.call<string>("fleet.merge", key, {
            token,
            reads,
            tally: tallyOf(tally),
          });
          expect(reply).toBe(model.tokens.includes(token) ? "repeated" : "merged");
          if (reply === "merged") model.merge(token, reads, tally, (await header(key)).period - before || 0);
          expect(await scripts.call("fleet.hottest", key, { most: 999 })).toEqual([
            "ranked",
            model.reads,
            model.keys,
          ]);
          expect(await scripts.client.zcard(key)).toBe(model.keys.length + 1);
          seen.add(reply).add(model.keys.length === 256 ? "full" : "room");
        }
      }),
      { seed: 3, numRuns: 6 },
    );
    expect([...seen].sort()).toEqual(["full", "merged", "repeated", "room"]);
  });

  test("a ranking goes by Redis's clock, expires, and gives as many keys as are asked for", async () => {
    const key = scripts.key("h");
    expect(await scripts.call("fleet.hottest", key, { most: 5 })).toEqual(["ranked", 0, []]);
    const period = async () => Math.floor(Number((await scripts.client.time())[0]) / 3);
    const before = await period();
    await scripts.call("fleet.merge", key, { token: "t", reads: 9, tally: "2:a,5:b%20c," });
    expect([before, await period()]).toContain((await header(key)).period);
    expect(await scripts.call("fleet.hottest", key, { most: 1 })).toEqual(["ranked", 9, [["b%20c", 5]]]);
    expect(await scripts.client.pttl(key)).toSatisfy((ttl: number) => ttl > 0 && ttl <= 10_000);
  });

  test("another format, or any other bytes, is neither read nor changed", async () => {
    const key = scripts.key("h");
    await fc.assert(
      fc.asyncProperty(fc.oneof(bytes, fc.constant("h2|1|1|")), fc.integer(), async (member, score) => {
        await scripts.client.del(key);
        await scripts.client.zadd(key, score, member);
        const before = await scripts.client.dumpBuffer(key);
        expect(await scripts.call("fleet.merge", key, { token: "t", reads: 1, tally: "1:a," })).toBe(
          "unreadable",
        );
        expect(await scripts.call("fleet.hottest", key, { most: 5 })).toEqual(["unreadable"]);
        expect(await scripts.client.dumpBuffer(key)).toEqual(before);
      }),
      { seed: 3, numRuns: 50, examples: [["h2|1|1|", -1]] },
    );
    await scripts.client.set(key, "theirs");
    await expect(scripts.call("fleet.merge", key, { token: "t", reads: 1 })).rejects.toThrow("WRONGTYPE");
    expect(await scripts.client.get(key)).toBe("theirs");
  });

  test("damaged members under a good header never make a script fail", async () => {
    const key = scripts.key("h");
    const score = fc.oneof(fc.double({ min: 0, noNaN: true }).map(String), fc.constant("inf"));
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(score, bytes), { minLength: 1 }), async (members) => {
        await scripts.client.del(key);
        await scripts.client.zadd(key, -1, `h1|1|${"9".repeat(400)}|,,`, ...members.flat());
        expect((await scripts.call<Hottest>("fleet.hottest", key, { most: 9 }))[0]).toBe("ranked");
        await scripts.call("fleet.merge", key, { token: "t", reads: 3, tally: "3:a," });
        expect(await scripts.call("fleet.hottest", key, { most: 9 })).toEqual(["ranked", 3, [["a", 3]]]);
      }),
      { seed: 3, numRuns: 40 },
    );
  });

  test("a tally that breaks its grammar or limits is refused before any write", async () => {
    const key = scripts.key("h");
    const examples = [
      "1:a",
      "0:a,",
      "1:,",
      "1:a|b,",
      "1:a,".repeat(65),
      `1:${"a".repeat(1201)},`,
      "1000000000001:a,",
    ];
    await fc.assert(
      fc.asyncProperty(fc.oneof(bytes, fc.string()), async (tally) => {
        fc.pre(tally.length > 0);
        await expect(scripts.call("fleet.merge", key, { token: "t", reads: 1, tally })).rejects.toThrow(
          "BADARG",
        );
      }),
      { seed: 3, numRuns: 100, examples: examples.map((each): [string] => [each]) },
    );
    await expect(scripts.call("fleet.merge", key, { token: "t", reads: 1e12 + 1 })).rejects.toThrow("BADARG");
    expect(await scripts.client.exists(key)).toBe(0);
  });
});
