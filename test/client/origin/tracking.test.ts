import { AsyncLocalStorage } from "node:async_hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeSingle, gate } from "../../support";
import { Database, times } from "./database";

describeSingle("AsyncLocalStorage", (redis) => {
  test("stays off for quick loaders, and is switched off again after permits were scarce", async () => {
    const rows = redis.breakwater().cache("rows", { ttl: "1m" });
    const run = vi.spyOn(AsyncLocalStorage.prototype, "run");
    const disable = vi.spyOn(AsyncLocalStorage.prototype, "disable");
    onTestFinished(() => void vi.restoreAllMocks());
    const [db, slow] = [new Database(), gate()];

    await Promise.all(times(500, (id) => rows.getOrSet(id, () => id)));
    await Promise.all(times(32, (id) => rows.getOrSet(`few${id}`, () => db.query())));
    expect(run).not.toHaveBeenCalled();

    const calls = times(40, (id) => rows.getOrSet(`many${id}`, () => db.query(slow)));
    await expect.poll(() => db.active).toBe(40);
    expect([run.mock.calls.length, disable.mock.calls.length]).toEqual([8, 0]);
    slow.open();
    await Promise.all(calls);
    expect(disable).toHaveBeenCalledOnce();
  });
});
