import { COUNTS, tabulate, type Counts } from "./report";

/** Long enough to steady the rates, and short enough to show trouble as it begins. */
const SPAN = 4500;
const MEMORY = 65_000;
const SHORTEST_BASELINE = 10_000;

interface Snapshot {
  readonly at: number;
  readonly counts: Counts;
}

export interface Recent {
  readonly span: number;
  readonly counts: Counts;
  readonly usualLoads: number | undefined;
}

/** One cache's counters over the last minute, oldest first. */
export class History {
  private snapshots: [Snapshot, ...Snapshot[]];

  constructor(at: number, counts: Counts) {
    this.snapshots = [{ at, counts }];
  }

  get latest(): Snapshot {
    return this.snapshots.at(-1) as Snapshot;
  }

  /** After a long rest, traffic is measured from when it came back and not spread over the silence. */
  resume(at: number): void {
    if (at - this.latest.at > SPAN) this.snapshots = [{ at, counts: this.latest.counts }];
  }

  add(at: number, counts: Counts): Recent {
    const { snapshots } = this;
    while (snapshots.length > 1 && at - snapshots[0].at > MEMORY) snapshots.shift();
    const [oldest] = snapshots;
    const start = snapshots.findLast((each) => at - each.at >= SPAN) ?? oldest;
    const before = start.at - oldest.at;
    snapshots.push({ at, counts });
    return {
      span: at - start.at,
      // A cache that moves to another origin starts a new count of shed loads.
      counts: tabulate(COUNTS, (name) => Math.max(counts[name] - start.counts[name], 0)),
      usualLoads:
        before < SHORTEST_BASELINE ? undefined : ((start.counts.loads - oldest.counts.loads) * 1000) / before,
    };
  }
}
