import { HEARTBEAT } from "../../lua-src/origin/terms";
import type { Allowance } from "./allowance";

/** Processes that finish a burst at about the same time do not lend to each other at its end. */
const LONGEST_KEEP = 500;
/** Keeping after shorter bursts would slow down demand that moves from process to process. */
const SHORTEST_BURST = 250;
/** A return and the next borrowing cost each member a few reports, so larger fleets return less often. */
const RETURN_EVERY = 250;
const RETURN_EVERY_PER_MEMBER = 50;

/**
 * How many permits this process asks for. An outage leaves permits where they are, and a lender cannot learn
 * that its permits have come free. So a process is quick to return them, and slow to lend its own.
 */
export class Wants {
  private need = 0;
  private peak = 0;
  private reported = 0;
  private reportedAt = -Infinity;
  private burstSince: number | undefined;
  private keptUntil = -Infinity;
  private nextReturnAt = 0;
  private justReturned = false;

  constructor(private readonly allowance: Allowance) {}

  note(need: number, now: number): void {
    if (need > this.allowance.share) this.burstSince ??= now;
    else if (this.burstSince !== undefined) {
      const lasted = now - this.burstSince;
      if (lasted >= SHORTEST_BURST) this.keptUntil = now + Math.min(lasted, LONGEST_KEEP);
      this.burstSince = undefined;
    }
    this.need = need;
    this.peak = Math.max(this.peak, need);
  }

  /** What it asks for even while it is idle. */
  kept(now: number): number {
    const { share } = this.allowance;
    if (now < this.nextReturnAt && this.reported > share) return this.reported;
    return now < this.keptUntil ? share : 0;
  }

  /** How long after the last report there is something to give up. */
  get pause(): number {
    if (this.borrowsInVain) return Math.max(0, this.nextReturnAt - this.reportedAt);
    if (this.drained) return 0;
    return this.reportedAt < this.keptUntil ? this.keptUntil - this.reportedAt : Infinity;
  }

  /** The number for a report: the peak since the last one, unless that belongs to a burst that is over. */
  report(now: number): number {
    const { allowance } = this;
    const returning = this.borrowsInVain && now >= this.nextReturnAt;
    if (returning) {
      allowance.keepToShare();
      const every = Math.max(RETURN_EVERY, RETURN_EVERY_PER_MEMBER * allowance.members);
      this.nextReturnAt = now + Math.min(every, HEARTBEAT);
      this.peak = this.reported = this.need;
    } else if (this.drained || (this.reportedAt < this.keptUntil && now >= this.keptUntil))
      this.peak = this.need;
    this.justReturned = returning && this.need > 0;
    this.reported = Math.max(this.peak, this.kept(now));
    this.reportedAt = now;
    this.peak = this.need;
    return this.reported;
  }

  /** A return is made while the last loads still run, and their permits may be lent once they have ended. */
  private get drained(): boolean {
    return this.justReturned && this.need === 0;
  }

  /** In an outage no lender would hear of a return. With more processes than permits there are no shares. */
  private get borrowsInVain(): boolean {
    const { share, failing } = this.allowance;
    return !failing && share > 0 && this.need <= share && Math.max(this.reported, this.peak) > share;
  }
}
