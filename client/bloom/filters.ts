import type { Core } from "../core/core";
import { InvalidArgumentError } from "../errors";
import { invalid } from "../input/invalid";
import { checkName } from "../input/key";
import { Filter } from "./filter";
import { resolveOptions } from "./options";
import type { BloomFilter, BloomOptions, KeyFilter } from "./types";

export type * from "./types";

/** The Bloom filters of one instance. */
export class Filters {
  private readonly filters = new Map<string, Filter>();

  constructor(private readonly core: Core) {}

  bloom(name: string, options: BloomOptions): BloomFilter {
    this.core.life.checkOpen();
    checkName(name, "The name of a filter");
    const settings = resolveOptions(options);
    const filter = this.filters.get(name) ?? new Filter(this.core, name, settings);
    for (const option of ["capacity", "errorRate", "maxAge"] as const) {
      if (filter.settings[option] === settings[option]) continue;
      throw new InvalidArgumentError(
        `The filter "${name}" already has ${option} ${String(filter.settings[option])}, not ${String(settings[option])}`,
      );
    }
    this.filters.set(name, filter);
    return filter;
  }
}

export function keyFilterOf(filter: unknown): KeyFilter {
  if (filter instanceof Filter) return filter;
  throw invalid("bloom", "a filter from bw.bloom()", filter);
}
