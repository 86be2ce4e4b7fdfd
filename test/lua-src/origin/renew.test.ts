import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts } from "../../support";

type Reply = [
  permits: number,
  members: number,
  share: number,
  contended: number,
  starts: number,
  wait: number,
];

describeScripts("origin.renew and origin.leave", (scripts, redis) => {
  let reports = 0;
  const channel = () => `${redis.prefix}o`;
  const renew = async (member: string, args: object = {}, key = "db") => {
    const defaults = { report: ++reports, holding: 0, wanted: 0, starts: 0, remembered: 0 };
    const settings = { concurrency: 20, spacing: 0, unsure: false, channel: channel() };
    const [permits, members, share, contended, starts, wait] = await scripts.call<Reply>(
      "origin.renew",
      scripts.key(key),
      { member, ...defaults, ...settings, ...args },
    );
    return { permits, members, share, contended, starts, wait };
  };
  const leave = (member: string, running = 0, key = "db") =>
    scripts.call("origin.leave", scripts.key(key), { member, running, channel: channel() });
  /** Moves the times in the record back, as if that long had passed. */
  const age = async (by: number) => {
    const record = (await scripts.client.get(scripts.key("db"))) ?? "";
    await scripts.client.set(
      scripts.key("db"),
      record.replace(/\b\d{13}\b/g, (time) => String(Number(time) - by)),
    );
  };

  test("a permit moves to another member only after its holder has reported giving it up", async () => {
    expect(await renew("a", { wanted: 20 })).toMatchObject({ permits: 20, members: 1, share: 20 });
    expect(await renew("b", { wanted: 20 })).toMatchObject({ permits: 0, members: 2, contended: 1 });
    expect((await renew("a", { wanted: 20, holding: 20 })).permits).toBe(10);
    expect((await renew("b", { wanted: 20 })).permits).toBe(0);
    await renew("a", { wanted: 20, holding: 13 });
    expect((await renew("b", { wanted: 20 })).permits).toBe(7);
  });

  test("what a member with slow loaders leaves over is shared by the others", async () => {
    await renew("a", { wanted: 20 });
    for (const member of ["b", "c"]) await renew(member, { wanted: 20 });
    await renew("a", { wanted: 20, holding: 18 });
    for (const member of ["b", "c"]) expect((await renew(member, { wanted: 20 })).permits).toBe(1);
  });

  /** Lets members report their demand and what they were granted, until nothing moves any more. */
  const settle = async (demand: number[], concurrency = 20, key = "db") => {
    const permits = demand.map(() => 0);
    for (let round = 0; round < 4; round++) {
      for (const [at, wanted] of demand.entries())
        permits[at] = (await renew(`m${at}`, { concurrency, wanted, holding: permits[at] }, key)).permits;
    }
    return permits;
  };

  test("while nobody needs more than a share, every member has a whole share", async () => {
    const fleets = fc.tuple(fc.array(fc.nat(100), { minLength: 2, maxLength: 8 }), fc.nat(30));
    let run = 0;
    const property = fc.asyncProperty(fleets, async ([draws, more]) => {
      const concurrency = draws.length + more;
      const share = Math.floor(concurrency / draws.length);
      const demand = draws.map((draw) => draw % (share + 1));
      expect(await settle(demand, concurrency, `rest${run++}`)).toEqual(draws.map(() => share));
    });
    await fc.assert(property, { seed: 8, numRuns: 20 });
  });

  test("spare permits go to the members with the fewest, also when they do not go round", async () => {
    expect(await settle([8, 4, 0, 0])).toEqual([8, 4, 4, 4]);
    expect(await settle([3, 0, 0, 0, 0], 5, "few")).toEqual([3, 1, 1, 0, 0]);
  });

  test("idle lenders are woken when their permits come back", async () => {
    expect(await settle([20, 0, 0, 0])).toEqual([17, 1, 1, 1]);
    const listener = redis.connect();
    const messages: string[] = [];
    listener.on("message", (_channel: string, message: string) => messages.push(message));
    await listener.subscribe(channel());
    await renew("m0", { wanted: 5, holding: 5 });
    await expect.poll(() => messages).toContain("m1,m2,m3");
  });

  test("a repeated or overtaken report changes nothing", async () => {
    const report = { report: 5, wanted: 20, starts: 3, spacing: 1000 };
    await renew("a", report);
    const record = await scripts.client.get(scripts.key("db"));
    expect(await renew("a", report)).toMatchObject({ permits: 20, starts: 0 });
    await renew("a", { report: 4 });
    expect(await scripts.client.get(scripts.key("db"))).toBe(record);
  });

  test("the record has a format number and expires with the lease", async () => {
    await renew("a");
    expect(await scripts.client.get(scripts.key("db"))).toMatch(/^o1\|/);
    expect(await scripts.client.pttl(scripts.key("db"))).toSatisfy((ttl: number) => ttl > 0 && ttl <= 4000);
  });

  test("a silent member loses its permits when its lease ends", async () => {
    await renew("a", { wanted: 20 });
    await age(4000);
    expect(await renew("b", { wanted: 20 })).toMatchObject({ permits: 20, members: 1 });
  });

  test("after the record is lost nobody gains a permit until all remembered members have reported", async () => {
    const busy = { wanted: 20, remembered: 3 };
    expect(await renew("a", { ...busy, holding: 1 })).toMatchObject({ permits: 1, members: 0 });
    expect((await renew("new", { wanted: 20 })).permits).toBe(0);
    expect(await renew("b", { ...busy, holding: 1 })).toMatchObject({ permits: 1, members: 0 });
    expect((await renew("c", { ...busy, holding: 18 })).members).toBe(4);
  });

  test("a roll call ends after a lease, without those who did not answer", async () => {
    await renew("gone", { wanted: 20 });
    expect((await renew("a", { wanted: 20, remembered: 2, unsure: true })).permits).toBe(0);
    await age(4000);
    expect(await renew("a", { wanted: 20, remembered: 1 })).toMatchObject({ permits: 20, members: 1 });
  });

  test("the lowest limit holds while members disagree", async () => {
    await renew("a", { concurrency: 4 });
    await renew("a", { concurrency: 4, holding: 1 });
    expect((await renew("b", { wanted: 20 })).share).toBe(2);
  });

  test("slots of the rate follow each other, and outlive the members", async () => {
    const ask = { starts: 5, spacing: 60_000_000 };
    expect(await renew("a", ask)).toMatchObject({ starts: 1, wait: 0 });
    await leave("a");
    const { starts, wait } = await renew("b", ask);
    expect(starts).toBe(1);
    expect(wait).toSatisfy((ms: number) => ms > 50_000 && ms <= 60_000);
  });

  test("leaving frees all permits but those of running loads, and the last to leave deletes the record", async () => {
    await renew("a", { wanted: 20 });
    expect(await leave("a", 3)).toBe("left");
    expect((await renew("b", { wanted: 20 })).permits).toBe(17);
    await leave("a");
    await leave("b");
    expect(await leave("b")).toBe("not-a-member");
    expect(await redis.keys()).toEqual([]);
  });

  test("an unknown format is refused and kept; another type of key is replaced", async () => {
    await scripts.client.set(scripts.key("db"), "o2|later");
    await expect(renew("a")).rejects.toThrow(/unknown format/);
    expect(await scripts.client.get(scripts.key("db"))).toBe("o2|later");
    await scripts.client.rpush(scripts.key("list"), "x");
    expect((await renew("a", { wanted: 20 }, "list")).permits).toBe(20);
  });

  test("members never hold more than the limit, and steady demand settles into a fair division", async () => {
    const step = fc.record({
      who: fc.nat(4),
      act: fc.constantFrom("renew", "renew", "renew", "drain", "lose reply", "leave"),
      wanted: fc.nat(30),
    });
    const steps = fc.array(step, { maxLength: 30, size: "max" });
    let run = 0;
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 24 }), steps, async (concurrency, plan) => {
      const key = `model${run++}`;
      const fleet = new Map<number, { permits: number; running: number; wanted: number }>();
      const report = async (who: number, heard = true) => {
        const own = fleet.get(who)!;
        const args = { concurrency, wanted: own.wanted, holding: Math.max(own.permits, own.running) };
        const { permits } = await renew(`m${who}`, args, key);
        if (heard) own.permits = permits;
        own.running = Math.max(own.running, own.permits);
        expect([...fleet.values()].reduce((sum, each) => sum + each.running, 0)).toBeLessThanOrEqual(
          concurrency,
        );
      };
      for (const { who, act, wanted } of plan) {
        const own = fleet.get(who) ?? { permits: 0, running: 0, wanted };
        if (act === "drain") own.running = own.permits;
        else if (act === "leave") await leave(`m${who}`, 0, key).then(() => fleet.delete(who));
        else await (fleet.set(who, { ...own, wanted }), report(who, act === "renew"));
      }
      for (let round = 0; round < 4; round++) {
        for (const [who, own] of fleet) await ((own.running = own.permits), report(who));
      }
      for (const { permits, wanted } of fleet.values()) {
        expect(permits).toBeGreaterThanOrEqual(Math.min(wanted, Math.floor(concurrency / fleet.size)));
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 25 });
  });

  test("any bytes as the record give a grant within the limit", async () => {
    const number = fc.oneof(fc.nat(30), fc.bigInt(0n, 10n ** 400n), fc.constant(Date.now()));
    const fields = (count: number) =>
      fc.array(number, { minLength: count, maxLength: count }).map((all) => all.join());
    const nearMiss = fc
      .tuple(fields(3), fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fields(8)), { maxLength: 4 }))
      .map(([head, members]) => ["o1", head, ...members.map((member) => member.join())].join("|"));
    const record = fc.oneof(
      nearMiss,
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    const property = fc.asyncProperty(record, async (bytes) => {
      await scripts.client.set(scripts.key("db"), bytes);
      for (let again = 0; again < 2; again++) {
        const { permits } = await renew("z", { wanted: 20, starts: 1, spacing: 1000 });
        expect(permits).toSatisfy((count: number) => count >= 0 && count <= 20);
      }
      expect(await leave("z")).toBe("left");
    });
    await fc.assert(property, { seed: 6, numRuns: 60 });
  });

  test("any bytes as an argument are used or refused, and a refusal writes nothing", async () => {
    const names = [
      "member",
      "report",
      "holding",
      "wanted",
      "starts",
      "remembered",
      "concurrency",
      "spacing",
      "unsure",
    ];
    const value = fc.oneof(
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.double().map(String),
      fc.maxSafeNat(),
    );
    const property = fc.asyncProperty(fc.constantFrom(...names), value, async (name, bytes) => {
      await scripts.client.del(scripts.key("db"));
      const reply = await renew("a", { wanted: 5, starts: 1, spacing: 1000, [name]: bytes }).catch(String);
      if (typeof reply !== "string") expect(reply.permits).toBeLessThanOrEqual(500_000);
      else expect([reply, await redis.keys()]).toEqual([expect.stringContaining("BADARG"), []]);
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
