import { performance } from "node:perf_hooks";

/** Covers the sweeper's step, so that the signal aborts before Redis lets the next holder in. */
const MARGIN = 12;
const CLOCK_DRIFT = 0.01;

/** How long a lease can be relied on. Make it before sending the command, since Redis counts from later. */
export class Trust {
  /** On the `performance.now()` clock. */
  readonly from = performance.now();
  readonly until: number;
  /** The monotonic clock stands still in a suspended machine. */
  private readonly untilWall: number;

  constructor(ttl: number) {
    const span = ttl * (1 - CLOCK_DRIFT) - MARGIN;
    this.until = this.from + span;
    this.untilWall = Date.now() + span;
  }

  get over(): boolean {
    return performance.now() >= this.until || Date.now() >= this.untilWall;
  }
}
