// Promise 1: one load per miss or invalidation.
import type { History } from "../history";
import { JITTER } from "../plan";
import { lastEffect, troubled } from "./faults";
import type { Findings } from "./findings";
import type { KeyHistory } from "./keys";

/** Of two loads in a row, the second needs a reason: a failure, a change, or the end of freshness. */
export function checkOneLoad(history: History, { cache, loads, changes }: KeyHistory, findings: Findings) {
  for (const [at, second] of loads.slice(1).entries()) {
    const first = loads[at]!;
    const from = Math.min(first.calledAt, second.calledAt);
    const calm = !troubled(history, from, second.start);
    if (calm) findings.judged[1]++;
    if (first.failed || first.lagging) continue;
    const freshFor = first.version === undefined ? cache.notFoundTtl : cache.ttl * (cache.refreshAhead ?? 1);
    if (second.start >= first.end + freshFor * (1 - JITTER) - 2) continue;
    if (changes.some((change) => change.start <= second.start && lastEffect(history, change) >= from))
      continue;
    const excuse = calm ? undefined : "a fault took the lease or the entry, or kept a process from Redis";
    findings.suspect(1, excuse, "a key was loaded twice for one miss", () => ({
      load: [first, second],
      "last change": changes.filter(({ end }) => end < from).slice(-2),
      "last fault": history.faults.filter(({ end }) => end < from).slice(-2),
      cache,
    }));
  }
}
