import { performance } from "node:perf_hooks";
import type { BreakerState } from "./gate";
import type { BreakerSettings } from "./options";

/** What a load says about its origin. `"unknown"`: it failed for a reason of its own. */
export type Outcome = "success" | "failure" | "unknown";

/** Decides from the outcomes of loads whether an origin is called at all. */
export class Breaker {
  state: BreakerState = "closed";
  /** Rises with each change of state. A load that was let in earlier has no say in the new state. */
  era = 0;
  lastFailure: unknown;
  private loads = 0;
  /** The keys that failed, oldest first, with the number of the load. */
  private readonly failed = new Map<unknown, number>();
  private probeAt = 0;
  private probing = false;

  constructor(
    private readonly settings: BreakerSettings,
    private readonly onChange: (state: BreakerState) => void,
  ) {}

  /** A yes must be followed by `record`. */
  allows(key: unknown): boolean {
    if (this.state === "closed") return true;
    // A key that has failed as a probe lets others go first, or one bad key could keep the breaker open.
    const yielding = this.failed.has(key) ? this.settings.openFor : 0;
    if (this.probing || performance.now() < this.probeAt + yielding) return false;
    this.probing = true;
    if (this.state === "open") this.become("half-open");
    return true;
  }

  record(era: number, key: unknown, outcome: Outcome, error?: unknown): void {
    if (era !== this.era) return;
    if (outcome === "failure") this.lastFailure = error;
    if (this.state !== "closed") this.recordProbe(key, outcome);
    else if (outcome === "success") this.loads++;
    else if (outcome === "failure") this.recordFailure(key);
  }

  private recordFailure(key: unknown): void {
    const { failed, settings } = this;
    for (const [old, load] of failed) {
      if (load > this.loads + 1 - settings.window) break;
      failed.delete(old);
    }
    // Good keys are cached and bad ones are not, so a few bad keys can make up most of the loads.
    if (failed.has(key)) return;
    failed.set(key, ++this.loads);
    if (failed.size < settings.failures) return;
    failed.clear();
    this.become("open");
  }

  private recordProbe(key: unknown, outcome: Outcome): void {
    this.probing = false;
    if (outcome === "unknown") return;
    if (outcome === "success" || this.failed.size >= this.settings.window) this.failed.clear();
    if (outcome === "failure") this.failed.set(key, 0);
    this.become(outcome === "success" ? "closed" : "open");
  }

  private become(state: BreakerState): void {
    this.state = state;
    this.era++;
    if (state === "open") this.probeAt = performance.now() + this.settings.openFor;
    this.onChange(state);
  }
}
