// A cache in which one key hangs, one throws and one changes faster than it loads, beside healthy ones.
import { setTimeout as sleep } from "node:timers/promises";
import type { Breakwater } from "../../../../client";
import { HEALTHY_WITHIN, LOAD_TIMEOUT } from "../plan";
import { record, type Caller } from "./context";

export function openTroubledKeys(bw: Breakwater) {
  const cache = bw.cache("troubled", { ttl: 100, loadTimeout: LOAD_TIMEOUT });
  let healthy = 0;
  /** Often enough that a load for each change would use up the cache's permits within one epoch. */
  async function keepChanging() {
    for (let changes = 0; changes < 12; changes++) {
      await cache.delete("changes");
      cache.getOrSet("changes", () => sleep(2 * HEALTHY_WITHIN, "row")).catch(() => undefined);
    }
  }
  return async (caller: Caller) => {
    const { process } = caller;
    const troubles = [
      cache.getOrSet("hangs", () => new Promise(() => undefined), { loadTimeout: 50 }),
      cache.getOrSet("throws", () => Promise.reject(new Error("No such table"))),
      keepChanging(),
    ];
    for (const trouble of troubles) trouble.catch(() => undefined);
    await record(caller, "getOrSet of a healthy key", () =>
      cache.getOrSet(`${process}.${healthy++}`, () => "row"),
    );
    await sleep(20);
  };
}
