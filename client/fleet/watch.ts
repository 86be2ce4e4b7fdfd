import { performance } from "node:perf_hooks";
import type { Space } from "../cache/space";
import { statsOf } from "../cache/stats";
import { History } from "./history";
import { COUNTS, LEVELS, tabulate, type CacheReport, type Counts } from "./report";
import { Sampler } from "./sampler";
import { tallyOf } from "./tally";

/** What one cache did since it was last looked at. */
export interface Round {
  readonly cache: string;
  readonly active: boolean;
  readonly reads: number;
  readonly tally: string;
  /** Absent when the last seconds hold nothing to tell. */
  readonly report: CacheReport | undefined;
}

/** Follows one cache for the reporter. */
export class Watch {
  readonly sampler: Sampler;
  readonly history: History;

  constructor(
    private readonly space: Space,
    onTraffic: () => void,
  ) {
    this.sampler = space.sampler = new Sampler(space, onTraffic);
    this.history = new History(
      performance.now(),
      tabulate(COUNTS, () => 0),
    );
  }

  look(now: number): Round {
    const { name: cache, gate, copies, loads, unleased } = this.space;
    const stats = statsOf(this.space, gate);
    const figures = { ...stats, ...stats.origin };
    const counts: Counts = tabulate(COUNTS, (name) => figures[name]);
    const previous = this.history.latest.counts;
    const recent = this.history.add(now, counts);
    // Callers who hang on a slow load move no counter, and must not make the cache look idle.
    const loading = loads.size + unleased.size > 0;
    const numbers = Object.entries({ ...recent.counts, ...tabulate(LEVELS, (name) => figures[name]) });
    const report: CacheReport = {
      cache,
      span: Math.ceil(recent.span),
      ...Object.fromEntries(
        numbers.filter(([, value]) => value > 0).map(([name, value]) => [name, Math.ceil(value)]),
      ),
      usualLoads: recent.usualLoads && Math.ceil(recent.usualLoads),
      breaker: figures.breaker === "closed" ? undefined : figures.breaker,
      copies: copies && true,
    };
    this.sampler.pace();
    return {
      cache,
      active: loading || counts.reads > previous.reads || counts.loaderCalls > previous.loaderCalls,
      reads: counts.reads - previous.reads,
      tally: tallyOf(this.sampler.keys),
      report: loading || recent.counts.reads + recent.counts.loaderCalls > 0 ? report : undefined,
    };
  }
}
