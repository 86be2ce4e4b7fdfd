import { expect, onTestFinished, test, vi } from "vitest";
import { gate, ownRedis } from "../../support";
import { Database, times } from "./database";

/** Four instances on 20 permits. Their clock moves only while the test polls, so no heartbeat comes to their aid. */
async function startInstances() {
  const redis = await ownRedis();
  const db = new Database();
  const instances = times(4, () => {
    const bw = redis.breakwater();
    const origin = bw.origin("db", { concurrency: 20 });
    return { origin, rows: bw.cache("rows", { ttl: "1m", loadTimeout: "50s", origin }) };
  });
  const record = async () =>
    String(await redis.call("get", `${redis.prefix}o:db`))
      .split("|")
      .slice(2)
      .map((member) => member.split(",").map(Number));
  const grants = async () => (await record()).map((member) => member[6]!).sort((a, b) => b - a);
  await expect.poll(grants).toEqual([5, 5, 5, 5]);

  let time = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => time);
  onTestFinished(() => clock.mockRestore());
  /** Polls, while at most `most` milliseconds pass for the instances. */
  const within = <T>(most: number, read: () => T) => {
    const end = time + most;
    return expect.poll(() => ((time = Math.min(time + 2, end)), read()));
  };

  return {
    redis,
    db,
    grants,
    within,
    pass: (ms: number) => (time += ms),
    running: () => instances.map(({ origin }) => origin.stats().running),
    wanted: async () => (await record()).map((member) => member[5]!).sort((a, b) => b - a),
    reports: async () => (await record()).reduce((sum, member) => sum + member[1]!, 0),
    /** Starts loads in one instance, and returns the way to end them. */
    load(instance: number, count = 250) {
      const slow = gate();
      const { rows } = instances[instance]!;
      const calls = times(count, (id) => rows.getOrSet(id, () => db.query(slow), { bypass: true }));
      return () => (slow.open(), Promise.all(calls));
    },
  };
}

type Instances = Awaited<ReturnType<typeof startInstances>>;

/** Freezes Redis, makes every instance busy, and then ends those loads and the ones `under` way. */
async function freezeAndExpect(fleet: Instances, expected: number[], ...under: (() => unknown)[]) {
  const { redis, db, load, running, within } = fleet;
  // Redis writes the replies that it owes before it reads another command.
  await redis.call("ping");
  redis.freeze();
  const ends = times(4, (instance) => load(instance));
  await within(100, running).toEqual(expected);
  expect(db.peak).toBe(20);
  redis.thaw();
  await Promise.all([...under, ...ends].map((end) => end()));
}

test("a freeze just after one process has borrowed finds every process with its share", async () => {
  const fleet = await startInstances();
  const end = fleet.load(0);
  await fleet.within(300, fleet.running).toEqual([17, 0, 0, 0]);
  await end();
  await fleet.within(300, fleet.grants).toEqual([5, 5, 5, 5]);
  await freezeAndExpect(fleet, [5, 5, 5, 5]);
});

test("a freeze at the uneven end of a burst finds every process with its share", async () => {
  const fleet = await startInstances();
  const [last, ...others] = times(4, (instance) => fleet.load(instance));
  await fleet.within(300, fleet.wanted).toEqual([20, 20, 20, 20]);
  await fleet.within(300, fleet.running).toEqual([5, 5, 5, 5]);
  fleet.pass(500);
  await Promise.all(others.map((each) => each()));
  await fleet.within(300, fleet.wanted).toEqual([20, 5, 5, 5]);
  await freezeAndExpect(fleet, [5, 5, 5, 5], last!);
});

test("a freeze while borrowed permits are in use leaves them with the borrower", async () => {
  const fleet = await startInstances();
  const end = fleet.load(0);
  await fleet.within(300, fleet.running).toEqual([17, 0, 0, 0]);
  await freezeAndExpect(fleet, [17, 1, 1, 1], end);
});

test("a process lends its share half a second after its own long burst", async () => {
  const fleet = await startInstances();
  const burst = fleet.load(1, 6);
  await fleet.within(300, fleet.running).toEqual([0, 6, 0, 0]);
  fleet.pass(500);
  await burst();
  const end = fleet.load(0);
  await fleet.within(300, fleet.running).toEqual([13, 0, 0, 0]);
  fleet.pass(500);
  await fleet.within(300, fleet.running).toEqual([17, 0, 0, 0]);
  await end();
});

test("a process lends its share at once after a short burst", async () => {
  const fleet = await startInstances();
  const burst = fleet.load(1);
  await fleet.within(200, fleet.running).toEqual([0, 17, 0, 0]);
  await burst();
  const end = fleet.load(0);
  await fleet.within(300, fleet.running).toEqual([17, 0, 0, 0]);
  await end();
});

test("bursts in quick succession reuse the borrowed permits, without a report", async () => {
  const fleet = await startInstances();
  const first = fleet.load(0);
  await fleet.within(300, fleet.running).toEqual([17, 0, 0, 0]);
  await first();
  await fleet.within(100, fleet.grants).toEqual([5, 5, 5, 5]);
  const second = fleet.load(0);
  await fleet.within(140, fleet.running).toEqual([17, 0, 0, 0]);
  await second();
  const before = await fleet.reports();
  for (let burst = 0; burst < 20; burst++) {
    const end = fleet.load(0, 17);
    await expect.poll(fleet.running).toEqual([17, 0, 0, 0]);
    await end();
  }
  // Each instance may have had one report under way.
  expect((await fleet.reports()) - before).toBeLessThanOrEqual(4);
  fleet.pass(250);
  await fleet.within(300, fleet.grants).toEqual([5, 5, 5, 5]);
});
