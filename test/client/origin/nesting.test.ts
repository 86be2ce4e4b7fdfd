import { expect, test } from "vitest";
import { describeTopologies, gate } from "../../support";
import { Database, times } from "./database";

const ttl = "1m";

describeTopologies("loaders that call the cache", (redis) => {
  test("finish three levels deep on the default permits", async () => {
    const rows = redis.breakwater().cache<string>("rows", { ttl });
    const db = new Database();
    const load = (id: number, depth: number): Promise<unknown> =>
      rows.getOrSet(`${depth}:${id}`, async () => {
        await db.query();
        if (depth > 0) await load(id, depth - 1);
        return db.query();
      });
    await Promise.all(times(250, (id) => load(id, 2)));
    expect(db.queries).toBe(1500);
    expect(db.peak).toBeLessThanOrEqual(64);
  });

  test.for([1, 2, 3, 8])(
    "finish across two origins of %i permits, within both limits",
    async (concurrency) => {
      const bw = redis.breakwater();
      const sides = times(2, (side) => ({
        db: new Database(),
        rows: bw.cache(`rows${side}`, { ttl, origin: bw.origin(`db${side}`, { concurrency }) }),
      }));
      const load = (side: number, key: string, depth: number): Promise<unknown> => {
        const { rows, db } = sides[side]!;
        return rows.getOrSet(key, async () => {
          if (depth > 0) await Promise.all(times(2, (to) => load(to, `${key}.${side}${to}`, depth - 1)));
          return db.query(1);
        });
      };
      await Promise.all(times(20, (id) => load(id % 2, String(id), 2)));
      for (const { db } of sides) expect(db.peak).toBeLessThanOrEqual(concurrency);
      expect(sides.map(({ db }) => db.queries)).toEqual([70, 70]);
    },
  );

  const onePermit = () => {
    const bw = redis.breakwater();
    const origin = bw.origin("db", { concurrency: 1 });
    return { origin, rows: bw.cache("rows", { ttl, origin }), other: bw.cache("other", { ttl }) };
  };

  test("get their permit back before new loads, also when the nested call failed", async () => {
    const { origin, rows, other } = onePermit();
    const [nested, second] = [gate(), gate()];
    const order: string[] = [];
    const calls = [
      rows.getOrSet(
        1,
        () => other.getOrSet(1, () => nested).catch((error: Error) => order.push(error.message)),
        { bypass: true },
      ),
      rows.getOrSet(2, () => (order.push("second"), second), { bypass: true }),
      rows.getOrSet(3, () => order.push("third"), { bypass: true }),
    ];
    await expect.poll(() => [order, origin.stats().queued]).toEqual([["second"], 1]);
    const failed = other.getOrSet(1, () => nested).catch(() => undefined);
    // The nested loader may not have been called yet.
    nested.catch(() => undefined);
    nested.fail(new Error("first"));
    await failed;
    await other.getOrSet(2, () => "a round trip later");
    expect(order).toEqual(["second"]);
    second.open();
    await Promise.all(calls);
    expect(order).toEqual(["second", "first", "third"]);
  });

  test("finish when one nested load waits for another's answer", async () => {
    const { rows, other } = onePermit();
    const sum = await rows.getOrSet("outer", () => {
      const first = rows.getOrSet("first", () => 1);
      return other.getOrSet("second", async () => Number(await first) + 1);
    });
    expect(sum).toBe(2);
  });

  test("leave no permit behind when they do not await the call", async () => {
    const { origin, rows } = onePermit();
    let forgotten: Promise<unknown> | undefined;
    await rows.getOrSet("outer", () => void (forgotten = rows.getOrSet("inner", () => "inner")));
    expect(await forgotten).toBe("inner");
    expect(origin.stats()).toMatchObject({ running: 0, queued: 0 });
  });
});
