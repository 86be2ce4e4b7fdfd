import { execFileSync } from "node:child_process";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { expect, onTestFinished, test } from "vitest";
import { instrument } from "../../../client/otel";
import { describeSingle, gate, proxyTo } from "../../support";

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

/** `collect` gives each series as `name{label=value,...}`. */
function collector() {
  const reader = new Reader();
  const meterProvider = new MeterProvider({ readers: [reader] });
  onTestFinished(() => meterProvider.shutdown());
  async function collect() {
    const { resourceMetrics, errors } = await reader.collect();
    expect(errors).toEqual([]);
    const series: Record<string, unknown> = {};
    for (const { descriptor, dataPoints } of resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics)) {
      for (const { attributes, value } of dataPoints) {
        const labels = Object.entries(attributes).map(([name, text]) => `${name}=${String(text)}`);
        series[`${descriptor.name.replace("breakwater.", "")}{${labels.sort().join()}}`] = value;
      }
    }
    return series;
  }
  return { meterProvider, collect };
}

describeSingle("OpenTelemetry metrics", (redis) => {
  test("reads are counted by how they ended, for caches made later too, and no key becomes a label", async () => {
    const { meterProvider, collect } = collector();
    const bw = redis.breakwater();
    instrument(bw, { meterProvider });
    const users = bw.cache("users", {
      ttl: "1m",
      staleWhileRevalidate: "1m",
      validKey: (key) => key !== "secret-bad",
    });
    await Promise.all([1, 2, 3].map(() => users.getOrSet("secret-a", () => "a")));
    await users.getOrSet("secret-a", () => "a");
    await users.getOrSet("secret-none", () => null);
    await users.getOrSet("secret-none", () => null);
    await users.get("secret-bad");
    await users.markStale("secret-a");
    await users.getOrSet("secret-a", () => Promise.reject(new Error("down")));
    await bw.idle();

    const series = await collect();
    expect(series).toMatchObject({
      "cache.reads{cache=users}": 8,
      "cache.hits{cache=users,tier=redis}": 2,
      "cache.hits{cache=users,tier=memory}": 0,
      "cache.not_found_hits{cache=users}": 1,
      "cache.misses{cache=users}": 4,
      "cache.waits{cache=users}": 2,
      "cache.refusals{by=validKey,cache=users}": 1,
      "cache.stale_served{cache=users}": 1,
      "cache.missed_keys{cache=users}": 3,
      "cache.loads{cache=users}": 3,
      "cache.loads_per_missed_key{cache=users}": 1,
      "cache.refresh_failures{cache=users}": 1,
      "cache.load_time{cache=users,outcome=ok}": { count: 2 },
      "cache.load_time{cache=users,outcome=error}": { count: 1 },
      "origin.running{origin=cache:users}": 0,
    });
    expect(JSON.stringify(series)).not.toContain("secret");
  });

  test("a key that is loaded again and again without Redis raises the loads per missed key", async () => {
    const proxy = await proxyTo(redis);
    proxy.refuse();
    const users = proxy.breakwater().cache("users", { ttl: "1m" });
    const row = gate<string>();
    const first = users.getOrSet(1, () => row);
    await expect.poll(() => users.stats().loads).toBe(1);
    const second = users.getOrSet(1, () => row);
    await expect.poll(() => users.stats().misses).toBe(2);
    row.open("Ada");
    await Promise.all([first, second]);
    expect(users.stats()).toMatchObject({ missedKeys: 1, loads: 2, loadsPerMissedKey: 2 });
  });

  test("origins and locks show in the metrics as in bw.stats()", async () => {
    const { meterProvider, collect } = collector();
    const bw = redis.breakwater();
    instrument(bw, { meterProvider, attributes: { app: "shop" } });
    const users = bw.cache("users", { ttl: "1m", origin: bw.origin("db", { concurrency: 1, maxQueue: 1 }) });
    const row = gate<string>();
    const reads: Promise<unknown>[] = [users.getOrSet(1, () => row)];
    await expect.poll(() => bw.stats().origins.db?.running).toBe(1);
    reads.push(Promise.allSettled([2, 3].map((key) => users.getOrSet(key, () => row))));
    await expect
      .poll(() => bw.stats().origins.db)
      .toEqual({ running: 1, queued: 1, shed: 1, breaker: "closed" });
    const held = await bw.lock("job");
    const next = bw.lock("job");
    await expect(bw.lock("job", { wait: 50 })).rejects.toThrow();
    await held.release();
    await (await next).release();

    expect(bw.stats()).toMatchObject({ caches: { users: { reads: 3 } }, locks: { acquired: 2, waited: 1 } });
    expect(await collect()).toMatchObject({
      "origin.running{app=shop,origin=db}": 1,
      "origin.queued{app=shop,origin=db}": 1,
      "origin.shed{app=shop,origin=db}": 1,
      "origin.breaker{app=shop,origin=db,state=closed}": 1,
      "origin.breaker{app=shop,origin=db,state=open}": 0,
      "lock.waits{app=shop}": 1,
      "lock.timeouts{app=shop}": 1,
      "lock.wait_time{app=shop}": bw.stats().locks.waitMs / 1000,
    });
    row.open("Ada");
    await Promise.all(reads);
  });

  test("the write-behind backlog is the whole fleet's, and Redis being away stops no other metric", async () => {
    const { meterProvider, collect } = collector();
    const proxy = await proxyTo(redis);
    const bw = proxy.breakwater();
    instrument(bw, { meterProvider });
    await bw.cache("scores", { ttl: "1m" }).writeBehind().set(1, 10);
    await redis.breakwater().cache("scores", { ttl: "1m" }).writeBehind().set(2, 20);
    expect(await collect()).toMatchObject({
      "write_behind.backlog{cache=scores}": 2,
      "write_behind.set_aside{cache=scores}": 0,
      "write_behind.age{cache=scores}": expect.any(Number),
    });
    proxy.refuse();
    proxy.cut();
    const during = await collect();
    expect(during).toHaveProperty(["cache.reads{cache=scores}"]);
    expect(during["write_behind.backlog{cache=scores}"]).not.toBe(0);
  });

  test("nothing is recorded after it is stopped, and it can then start again", async () => {
    const { meterProvider, collect } = collector();
    const bw = redis.breakwater();
    const stop = instrument(bw, { meterProvider });
    expect(() => instrument(bw, { meterProvider })).toThrow("already instrumented");
    stop();
    await bw.cache("users", { ttl: "1m" }).getOrSet(1, () => "Ada");
    expect(await collect()).toEqual({});
    instrument(bw, { meterProvider });
    stop();
    expect(await collect()).toMatchObject({ "cache.reads{cache=users}": 1 });
  });

  test("bad input is refused by name", () => {
    const bw = redis.breakwater();
    expect(() => instrument({} as never)).toThrow("the result of createBreakwater");
    expect(() => instrument(bw, { meterprovider: {} } as never)).toThrow('Did you mean "meterProvider"');
    expect(() => instrument(bw, { meterProvider: {} as never })).toThrow("an OpenTelemetry MeterProvider");
    expect(() => instrument(bw, { attributes: "shop" as never })).toThrow("attributes");
  });
});

test("only the metrics entry point loads OpenTelemetry", () => {
  const loads = (entry: string) => {
    const program = `require("./${entry}"); console.log(Object.keys(require.cache).join().includes("@opentelemetry"))`;
    return execFileSync(process.execPath, ["--import", "tsx", "-e", program], { encoding: "utf8" }).trim();
  };
  expect([loads("client/index.ts"), loads("client/otel/index.ts")]).toEqual(["false", "true"]);
});
