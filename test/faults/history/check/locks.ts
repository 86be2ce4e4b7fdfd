// Promise 9: one holder per lock, in arrival order, each with a higher fence. The limits are those of docs/locks.md.
import type { History, Hold } from "../history";
import { LOCK_TTL, lockKey } from "../plan";
import { faultsDuring, lossesOf, troubled } from "./faults";
import type { Findings } from "./findings";

export function checkLocks(history: History, findings: Findings) {
  for (const key of new Set(history.holds.map((hold) => hold.key))) {
    const holds = history.holds.filter((hold) => hold.key === key).sort((a, b) => a.fence - b.fence);
    findings.judged[9] += holds.length;
    for (const [at, earlier] of holds.entries()) {
      for (const later of holds.slice(at + 1)) checkPair(history, earlier, later, findings);
    }
  }
}

/** `earlier` has the lower fence. */
function checkPair(history: History, earlier: Hold, later: Hold, findings: Findings) {
  const from = Math.min(earlier.start, later.start);
  const evidence = () => ({ hold: [earlier, later], fault: faultsDuring(history, from, later.end) });
  if (earlier.fence === later.fence || later.end < earlier.start) {
    findings.violated(9, "a later holder did not get a higher fence", evidence);
  } else if (later.end < (earlier.trustedUntil ?? -Infinity)) {
    const losses = [
      ...lossesOf(history, lockKey(earlier.key), earlier.start, later.end),
      ...faultsDuring(history, earlier.start, later.end).filter(({ failover }) => failover),
    ];
    // No renewal can succeed after the loss, so the signal aborts within one lease.
    const told = losses.some(({ end }) => earlier.trustedUntil! <= Math.min(end, later.end) + LOCK_TTL);
    const excuse = told ? "Redis lost the lock's key, and its holder had not yet renewed" : undefined;
    findings.suspect(9, excuse, "a lock had two holders", evidence);
  } else if ((later.queuedBy ?? Infinity) < earlier.start) {
    const excuse = troubled(history, from, earlier.end) ? "a fault cost a waiter its turn" : undefined;
    findings.suspect(9, excuse, "a waiter was overtaken by one that came later", evidence);
  }
}
