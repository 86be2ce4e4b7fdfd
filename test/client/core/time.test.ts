import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { monotonic, Scheduler, Timer } from "../../../client/core/time";
import { describeSingle } from "../../support";

test("the scheduler runs exactly the tasks that are left, in the order of their latest deadlines", async () => {
  const step = fc.record({ task: fc.nat(30), due: fc.option(fc.nat(1000)), sorts: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 200, size: "max" }), async (steps) => {
    const scheduler = new Scheduler();
    const [wanted, ran] = [new Map(), []];
    const timers = Array.from(
      { length: 31 },
      (_, task) => new Timer(scheduler, () => ran.push(wanted.get(task))),
    );
    for (const { task, due, sorts } of steps) {
      // As when the timer rings, with nothing due yet.
      if (sorts && task % 4 === 0) scheduler["first"]();
      if (due === null) scheduler.cancel(timers[task]);
      else scheduler.schedule(timers[task], -due);
      wanted.set(task, due);
    }
    await scheduler.sleep(0);
    expect(ran).toEqual([...wanted.values()].filter((due) => due !== null).sort((a, b) => b - a));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a task that is due again at once lets others run, and closing ends every wait", async () => {
  const scheduler = new Scheduler();
  const restless = scheduler.after(0, () => restless.ringBy(monotonic() - 1000));
  expect(await scheduler.sleep(5)).toBe(true);
  const waiting = scheduler.sleep(60_000);
  scheduler.close();
  expect([await waiting, await scheduler.sleep(60_000)]).toEqual([false, false]);
});

describeSingle("under Vitest's fake timers", (redis) => {
  test("calls are answered, and time out by the real clock", async () => {
    const bw = redis.breakwater();
    await bw.ready();
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const rows = bw.cache("rows", { ttl: "1m" });
    expect(await rows.getOrSetMany([1, 2], ({ keys }) => new Map(keys.map((key) => [key, key])))).toEqual([
      1, 2,
    ]);
    await expect(rows.getOrSet(3, () => new Promise(() => undefined), { loadTimeout: 50 })).rejects.toThrow(
      "loadTimeout",
    );
    await bw.withLock("job", () => vi.advanceTimersByTime(3_600_000));
    await bw.close();
  });
});
