import { expect, test } from "vitest";
import { describeTopologies, gate, ownCluster, ownRedis, ownSentinel } from "../../support";
import { startFleet } from "./fleet";

describeTopologies("an origin shared by processes", (redis) => {
  test("four processes use at least 15 of 20 permits and never more, however demand is spread", async () => {
    const fleet = await startFleet(redis, 4, { concurrency: 20 });
    fleet.demand(50, 0, 0, 0);
    await fleet.reaches(17);
    fleet.demand(50, 50, 50, 50);
    await fleet.eachQueries(100);
    await fleet.reaches(20);
    fleet.demand(0, 0, 0, 50);
    await fleet.eachQueries(200, fleet.workers.slice(3));
    await fleet.reaches(17);
    expect(fleet.db.peak).toBe(20);
  });

  test("three processes take turns with one permit", async () => {
    const fleet = await startFleet(redis, 3, { concurrency: 1 });
    fleet.demand(5, 5, 5);
    await fleet.eachQueries(15);
    expect(fleet.db.peak).toBe(1);
  });

  test.for([1, 20])(
    "250 loaders in each of two processes await each other's keys on %i permits",
    async (concurrency) => {
      const { workers, db, settings } = await startFleet(redis, 2, { concurrency });
      settings.queryTime = Promise.resolve();
      workers.forEach((worker, at) => worker.send({ nest: `p${1 - at}`, count: 250 }));
      await expect.poll(() => workers.every(({ done }) => done), { timeout: 40_000 }).toBe(true);
      expect(db.queries).toBe(1000);
    },
  );

  test("the permits of a killed process come back", async () => {
    const { workers, settings, ...fleet } = await startFleet(redis, 2, { concurrency: 20 });
    const stuck = gate();
    settings.queryTime = stuck;
    fleet.demand(50, 0);
    await fleet.reaches(19);
    await workers[0]!.kill();
    settings.queryTime = 20;
    stuck.open();
    await expect.poll(() => fleet.db.active).toBe(0);
    workers[1]!.send({ callers: 50 });
    await fleet.reaches(20);
    expect(fleet.db.peak).toBe(20);
  });
});

/** One process has borrowed all it can for slow queries, and the others are idle until `fault` has struck. */
async function borrowThen(redis: Parameters<typeof startFleet>[0], fault: () => unknown) {
  const fleet = await startFleet(redis, 4, { concurrency: 20 });
  const slow = gate();
  fleet.settings.queryTime = slow;
  fleet.demand(50, 0, 0, 0);
  await fleet.reaches(17);
  fleet.settings.queryTime = 20;
  await fault();
  fleet.demand(50, 50, 50, 50);
  await fleet.eachQueries(60, fleet.workers.slice(1));
  slow.open();
  return fleet;
}

async function expectRecovery(fleet: Awaited<ReturnType<typeof startFleet>>) {
  await expect.poll(fleet.members).toHaveLength(4);
  await fleet.eachQueries(100);
  fleet.demand(0, 50, 0, 0);
  await fleet.eachQueries(300, fleet.workers.slice(1, 2));
  await fleet.reaches(17);
  expect(fleet.db.peak).toBe(20);
}

test("the fleet stays within its limit while Redis is frozen, evens out, and recovers", async () => {
  const redis = await ownRedis();
  const fleet = await borrowThen(redis, () => redis.freeze());
  await expect.poll(() => fleet.db.active).toBeLessThanOrEqual(8);
  await fleet.eachQueries(200);
  await fleet.reaches(20);
  redis.thaw();
  await expectRecovery(fleet);
});

test("the fleet stays within its limit when Redis is flushed", async () => {
  const redis = await ownRedis();
  await expectRecovery(await borrowThen(redis, () => redis.call("flushall")));
});

test("the fleet stays within its limit through a Sentinel failover", async () => {
  const redis = await ownSentinel();
  await expectRecovery(await borrowThen(redis, () => redis.failover("crash")));
});

test("the fleet stays within its limit through a Cluster failover", async () => {
  const redis = await ownCluster({ replicas: 1 });
  await expectRecovery(await borrowThen(redis, () => redis.failover(`${redis.prefix}o:db`, "crash")));
});
