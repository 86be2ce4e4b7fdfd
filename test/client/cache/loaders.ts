import { expect, vi } from "vitest";
import { gate } from "../../support";

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** A loader that stops until it is told what to do. `started` resolves to its argument. */
export function pausedLoader() {
  const [started, result] = [gate(), gate()];
  const loader = vi.fn((context) => {
    started.open(context);
    return result;
  });
  return Object.assign(loader, { started, finish: result.open, fail: result.fail });
}

/** A batch loader whose rows are `row(key)`. */
export const rowsOf = (row) => vi.fn(({ keys }) => new Map(keys.map((key) => [key, row(key)])));

/** Reads a cached key until memory answers, which it does once its heartbeat has come round. */
export async function fromMemory(cache, key) {
  let value;
  await expect
    .poll(async () => {
      const before = cache.stats().memoryHits;
      value = await cache.get(key);
      return cache.stats().memoryHits > before;
    })
    .toBe(true);
  return value;
}

/** Every way to change key 1 of a cache tagged "all", with what `get` gives afterwards. */
export const CHANGES = [
  ["delete", (cache) => cache.delete(1), undefined],
  ["deleteMany", (cache) => cache.deleteMany([1, 2]), undefined],
  ["markStale", (cache) => cache.markStale(1), undefined],
  ["clear", (cache) => cache.clear(), undefined],
  ["deleteByTag", (cache) => cache.deleteByTag("all"), undefined],
  ["set", (cache) => cache.set(1, "v2"), "v2"],
  ["setIfNewer", (cache) => cache.setIfNewer(1, "v2", 2), "v2"],
  ["writeThrough", (cache) => cache.writeThrough(1, () => "v2"), "v2"],
];
