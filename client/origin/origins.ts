import { isDeepStrictEqual } from "node:util";
import type { Core } from "../core/core";
import { InvalidArgumentError } from "../errors";
import { invalid } from "../input/invalid";
import { checkName } from "../input/key";
import { BreakerGate } from "./breaker-gate";
import type { OriginGate, OriginStats } from "./gate";
import { limitsOf, type Limits, type OriginOptions } from "./options";
import { SharedSupply } from "./shared-supply";

export type { OriginStats } from "./gate";
export type { BreakerOptions, OriginOptions } from "./options";

/** Limits for one database, shared by all processes and caches. Give it to a cache as `origin`. */
export interface Origin {
  readonly name: string;
  /** This process's part in it. */
  stats(): OriginStats;
}

const gates = new WeakMap<object, OriginGate>();

/** The gate behind a cache's `origin` option. */
export function gateOf(origin: unknown): OriginGate {
  const gate = gates.get(origin as object);
  if (!gate) throw invalid("origin", "the result of bw.origin(...)", origin);
  return gate;
}

/** The origins of one instance, by name. */
export class Origins {
  private readonly known = new Map<string, { origin: Origin; limits: Limits }>();

  constructor(private readonly core: Core) {}

  origin(name: string, options?: OriginOptions): Origin {
    this.core.life.checkOpen();
    checkName(name, "The name of an origin");
    const limits = limitsOf(options);
    const known = this.known.get(name);
    if (!known) return this.create(name, limits);
    if (options === undefined || isDeepStrictEqual(known.limits, limits)) return known.origin;
    throw new InvalidArgumentError(`The origin "${name}" already exists with other limits`);
  }

  all(): Origin[] {
    return [...this.known.values()].map(({ origin }) => origin);
  }

  private create(name: string, limits: Limits): Origin {
    const permits = new SharedSupply(this.core, name, limits).gate;
    const gate = limits.breaker ? new BreakerGate(permits, limits.breaker, this.core.events) : permits;
    const origin: Origin = Object.freeze({ name, stats: () => gate.stats() });
    gates.set(origin, gate);
    this.known.set(name, { origin, limits });
    return origin;
  }
}
