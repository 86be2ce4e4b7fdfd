import { reserveSlot } from "../../lua-src/origin/rate";

/** Starts that were saved for longer would add up to a burst. */
const USABLE_FOR = 250;

/** The part of an origin's rate that this process has reserved. */
export class Starts {
  /** When the reserved starts become usable. */
  from = 0;
  /** Whether a load had a permit, but found no start reserved. */
  lacking = false;
  private left = 0;
  private used = 0;
  private nextSlot = 0;

  constructor(private readonly spacing: number) {}

  usable(now: number): number {
    if (now < this.from) return 0;
    return now < this.from + USABLE_FOR ? this.left : Math.min(this.left, 1);
  }

  take(now: number): boolean {
    if (now < this.from) return false;
    // One start outlasts its slot: a load whose permit comes late would otherwise never have both.
    this.left = this.usable(now);
    if (this.left === 0) {
      this.lacking = true;
      return false;
    }
    this.left--;
    this.used++;
    return true;
  }

  /** Enough for the loads that are ready, and for as many again as lately, to save them a round trip. */
  wanted(ready: number, now: number): number {
    if (!this.lacking || ready <= 0) return 0;
    return ready + (now < this.from + USABLE_FOR ? this.used : 0);
  }

  add(starts: number, from: number): void {
    this.lacking = false;
    if (starts === 0) return;
    this.left = starts;
    this.used = 0;
    this.from = from;
  }

  /** Without Redis, each of `members` processes keeps to an equal part of the rate. */
  addOwnShare(wanted: number, members: number, now: number): void {
    if (wanted === 0) {
      this.lacking = false;
      return;
    }
    const slot = reserveSlot(this.nextSlot, now * 1000, this.spacing * members, wanted);
    this.nextSlot = slot.next;
    this.add(slot.starts, Math.max(now, slot.from / 1000));
  }
}
