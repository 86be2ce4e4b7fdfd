import { expect } from "vitest";
import type { TestRedis } from "../../support";

type Instance = ReturnType<TestRedis["breakwater"]>;

export async function waitersOf(bw: Instance, key = "job") {
  return (await bw.scripts.lock.inspect(`l:${key}`))[4] ?? [];
}

export function untilQueued(bw: Instance, count: number, key = "job") {
  return expect.poll(() => waitersOf(bw, key), { interval: 5 }).toHaveLength(count);
}

/** Blocks the event loop, as a long garbage collection would. */
export function stall(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
