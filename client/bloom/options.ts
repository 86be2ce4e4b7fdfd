import { BLOCK_BYTES, MOST_BLOCKS, SHARDS } from "../../lua-src/bloom/probes";
import { InvalidArgumentError } from "../errors";
import { parseDuration } from "../input/duration";
import { invalid } from "../input/invalid";
import { checkInteger, checkOptions } from "../input/options";
import { type Size, sizeFor } from "./sizing";
import type { BloomOptions } from "./types";

export interface FilterSettings {
  readonly capacity: number;
  readonly errorRate: number;
  readonly maxAge: number;
  /** What the next rebuild from this process makes. Lookups and adds follow the size stored in Redis. */
  readonly size: Size;
}

export function resolveOptions(options: BloomOptions | undefined): FilterSettings {
  checkOptions(options, ["capacity", "errorRate", "maxAge"], "bloom()");
  const { errorRate = 0.001, maxAge = "24h" } = options ?? {};
  const capacity = checkInteger(options?.capacity, "capacity", 1, Number.MAX_SAFE_INTEGER);
  if (typeof errorRate !== "number" || !(errorRate >= 1e-9 && errorRate <= 0.5))
    throw invalid("errorRate", "a number from 1e-9 to 0.5, such as 0.001 for 0.1%", errorRate);
  const size = sizeFor(capacity, errorRate);
  if (!size) {
    const megabytes = Math.round((SHARDS * MOST_BLOCKS * BLOCK_BYTES) / 1e6);
    throw new InvalidArgumentError(
      `A capacity of ${String(capacity)} at an errorRate of ${String(errorRate)} needs more than the ` +
        `${String(megabytes)} MB that one filter can have. Raise errorRate, or split the keys over several filters`,
    );
  }
  return { capacity, errorRate, maxAge: parseDuration(maxAge, "maxAge"), size };
}
