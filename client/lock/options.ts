import { parseDuration, type Duration } from "../input/duration";
import { invalid } from "../input/invalid";
import { checkOptions, checkSignal } from "../input/options";

export interface LockOptions {
  /** The lease: how long a holder that has died blocks the others. It renews itself. Default 10 s. */
  ttl?: Duration;
  /** The longest wait for the lock. Default 10 s, and 0 for `tryLock`. */
  wait?: Duration;
  /** Ends the wait, with the signal's reason. It has no effect once the lock is held. */
  signal?: AbortSignal;
}

export interface Terms {
  readonly ttl: number;
  readonly wait: number;
  readonly signal: AbortSignal | undefined;
}

export type Method = "lock" | "tryLock" | "withLock";

const NAMES = ["ttl", "wait", "signal"];
/** Renewals run on the sweeper, which is too coarse for a shorter lease. */
const SHORTEST_TTL = 50;

export function readTerms(options: LockOptions | undefined, method: Method): Terms {
  checkOptions(options, NAMES, method);
  const { ttl = 10_000, wait = method === "tryLock" ? 0 : 10_000, signal } = options ?? {};
  const terms = {
    ttl: parseDuration(ttl, "ttl"),
    wait: parseDuration(wait, "wait", 0),
    signal: checkSignal(signal),
  };
  if (terms.ttl < SHORTEST_TTL) throw invalid("ttl", `at least ${SHORTEST_TTL} ms for a lock`, ttl);
  return terms;
}
