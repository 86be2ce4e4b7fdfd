import { parseDuration, type Duration } from "../input/duration";
import { invalid } from "../input/invalid";
import { checkInteger, checkOptions } from "../input/options";
import { DEFAULT_CONCURRENCY } from "./local";
import { DEFAULT_MAX_QUEUE } from "./permit-gate";

export interface BreakerOptions {
  /** The breaker opens when this many of the last `window` loads failed. A key counts once. Default 20. */
  failures?: number;
  /** Default one and a half times `failures`. */
  window?: number;
  /** How long the breaker stays open before it lets one load probe the origin. Default 5 s. */
  openFor?: Duration;
}

export interface OriginOptions {
  /** The most loaders at once, over all processes and caches. Default 64. */
  concurrency?: number;
  /** The most loads started in a second, over all processes and caches. Default: no limit. */
  ratePerSecond?: number;
  /** The most loads that wait in each process. Further ones are shed. Default 100,000. */
  maxQueue?: number;
  /** How many processes to divide the limits by until Redis has first been reached. Default 16. */
  expectedProcesses?: number;
  /** `false` turns the breaker off. */
  breaker?: boolean | BreakerOptions;
}

export type BreakerSettings = Readonly<Record<keyof BreakerOptions, number>>;

export interface Limits {
  readonly concurrency: number;
  /** Microseconds between starts, or 0 without a rate limit. */
  readonly spacing: number;
  readonly maxQueue: number;
  readonly expectedProcesses: number;
  readonly breaker: BreakerSettings | undefined;
}

const MILLION = 1_000_000;

function spacingOf(rate: unknown): number {
  if (rate === undefined) return 0;
  if (typeof rate === "number" && rate >= 0.001 && rate <= MILLION) return Math.ceil(MILLION / rate);
  throw invalid("ratePerSecond", `a number from 0.001 to ${MILLION}`, rate);
}

function breakerOf(options: BreakerOptions): BreakerSettings {
  checkOptions(options, ["failures", "window", "openFor"], "breaker");
  const failures = checkInteger(options.failures ?? 20, "breaker.failures", 1, 10_000);
  return {
    failures,
    window: checkInteger(options.window ?? Math.ceil(1.5 * failures), "breaker.window", failures, MILLION),
    openFor: parseDuration(options.openFor ?? 5000, "breaker.openFor"),
  };
}

export function limitsOf(options: OriginOptions = {}): Limits {
  checkOptions(
    options,
    ["concurrency", "ratePerSecond", "maxQueue", "expectedProcesses", "breaker"],
    "origin",
  );
  const {
    concurrency = DEFAULT_CONCURRENCY,
    maxQueue = DEFAULT_MAX_QUEUE,
    expectedProcesses = 16,
    breaker = true,
  } = options;
  return {
    concurrency: checkInteger(concurrency, "concurrency", 1, MILLION),
    spacing: spacingOf(options.ratePerSecond),
    maxQueue: checkInteger(maxQueue, "maxQueue", 0, 10 * MILLION),
    expectedProcesses: checkInteger(expectedProcesses, "expectedProcesses", 1, 256),
    breaker: breaker === false ? undefined : breakerOf(breaker === true ? {} : breaker),
  };
}
