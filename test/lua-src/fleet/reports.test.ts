import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts, ownRedis } from "../../support";

const bytes = fc.uint8Array({ maxLength: 60 }).map((each) => Buffer.from(each));

describeScripts("the board of reports", (scripts) => {
  const listed = async (key: string) =>
    (await scripts.callBuffer<Buffer[]>("fleet.reports", key)).map((body) => body.toString("hex")).sort();
  const now = async () => Number((await scripts.client.time())[0]) * 1000;

  test("it lists each process's latest report, byte for byte, until that lapses or is damaged", async () => {
    const key = scripts.key("s");
    const step = fc.record({
      act: fc.constantFrom("report", "report", "lapse", "damage", "upgrade"),
      member: fc.constantFrom("a", "b", "c", "d", "e"),
      body: bytes,
    });
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
        await scripts.client.del(key);
        const model = new Map<string, string>();
        for (const { act, member, body } of steps) {
          model.delete(member);
          if (act === "report") {
            expect(await scripts.call("fleet.report", key, { member, body })).toBe("stored");
            model.set(member, body.toString("hex"));
          } else {
            const time = await now();
            const stored = { lapse: `r1|${time - 5000}|x`, damage: body, upgrade: `r2|${time}|x` }[act];
            await scripts.client.hset(key, member, stored);
          }
          expect(await listed(key)).toEqual([...model.values()].sort());
        }
      }),
      { seed: 6, numRuns: 40 },
    );
  });

  test("the living remove the reports of the dead, and keep a current one of a later format", async () => {
    const key = scripts.key("s");
    await scripts.client.hset(key, { dead: "r1|1|x", old: "r2|1|x", later: `r2|${await now()}|x` });
    await scripts.call("fleet.report", key, { member: "a", body: "[]" });
    expect((await scripts.client.hkeys(key)).sort()).toEqual(["a", "later"]);
    expect(await scripts.client.pttl(key)).toSatisfy((ttl: number) => ttl > 0 && ttl <= 5000);
  });

  test("it holds at most 1,024 processes and 64 KB from each", async () => {
    const key = scripts.key("s");
    const stored = `r1|${(await now()) + 2000}|x`;
    await scripts.client.hset(key, new Map(Array.from({ length: 1024 }, (_, at) => [`p${at}`, stored])));
    expect(await scripts.call("fleet.report", key, { member: "new" })).toBe("full");
    expect(await scripts.call("fleet.report", key, { member: "p7" })).toBe("stored");
    await expect(
      scripts.call("fleet.report", key, { member: "p7", body: "x".repeat(65_537) }),
    ).rejects.toThrow("BADARG");
    await expect(scripts.call("fleet.report", key, { member: "p 7" })).rejects.toThrow("BADARG");
    expect(await scripts.client.hlen(key)).toBe(1024);
  });

  test("a report is stored when Redis is out of memory", async () => {
    const server = await ownRedis();
    const own = await scripts.on(server);
    await server.call("CONFIG", "SET", "maxmemory", "1");
    expect(await own.call("fleet.report", "s", { member: "a", body: "[]" })).toBe("stored");
    expect(await own.call("fleet.reports", "s")).toEqual(["[]"]);
  });
});
