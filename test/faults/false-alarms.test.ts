import { expect, test, vi } from "vitest";
import { pausedLoader } from "../client/cache/loaders";
import { describeSingle } from "../support";

describeSingle("false alarms", (redis) => {
  test("a start-up that blocks the event loop is not taken for an outage", async () => {
    const bw = redis.breakwater({ redisTimeout: 500 });
    const down = vi.fn();
    bw.on("redisDown", down);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
    await bw.ready();
    expect(down).not.toHaveBeenCalled();
  });

  test("a timeout that its caller hears of is not also a failed refresh", async () => {
    const bw = redis.breakwater();
    await bw.ready();
    const failed = vi.fn();
    bw.on("refreshFailed", failed);
    const cache = bw.cache("users", { ttl: "1m", loadTimeout: 300 });
    const loader = pausedLoader();
    await expect(cache.getOrSet(1, loader)).rejects.toMatchObject({ code: "LOAD_TIMEOUT" });
    await bw.idle();
    expect((await loader.started).signal.aborted).toBe(true);
    expect(failed).not.toHaveBeenCalled();
    expect(cache.stats()).toMatchObject({ loadFailures: 1, refreshFailures: 0 });
  });
});
