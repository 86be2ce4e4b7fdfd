import { performance } from "node:perf_hooks";
import type { Events } from "../core/events";
import { BreakwaterError } from "../errors";
import { Breaker, type Outcome } from "./breaker";
import { BreakerOpenError } from "./errors";
import type { OriginGate, OriginStats, OriginTask, Ticket } from "./gate";
import type { BreakerSettings } from "./options";
import type { PermitGate } from "./permit-gate";

const REFUSED: Ticket = { abandon: () => undefined };

/** Puts a breaker in front of a gate, and tells it how each load went. */
export class BreakerGate implements OriginGate {
  private readonly breaker: Breaker;
  private succeededAt = 0;

  constructor(
    private readonly gate: PermitGate,
    settings: BreakerSettings,
    events: Events,
  ) {
    this.breaker = new Breaker(settings, (state) => {
      if (state === "open") gate.refuseQueued(this.refusal());
      events.emit("breaker", { origin: gate.name, state });
    });
  }

  enter(task: OriginTask): Ticket {
    const key = task.key ?? Symbol();
    if (this.breaker.allows(key)) return this.watch(task, key);
    task.refuse(this.refusal());
    return REFUSED;
  }

  stats(): OriginStats {
    return { ...this.gate.stats(), breaker: this.breaker.state };
  }

  private watch(task: OriginTask, key: unknown): Ticket {
    const { era } = this.breaker;
    const enteredAt = performance.now();
    let startedAt = Infinity;
    let recorded = false;
    const record = (outcome: Outcome, error?: unknown): void => {
      if (recorded) return;
      recorded = true;
      this.breaker.record(era, key, outcome, error);
    };
    const ticket = this.gate.enter({
      start: () => {
        startedAt = performance.now();
        const load = task.start();
        load.then(
          () => {
            this.succeededAt = performance.now();
            record("success");
          },
          (error: unknown) => {
            record(this.outcomeOf(error), error);
          },
        );
        return load;
      },
      refuse: (error) => {
        record("unknown");
        task.refuse(error);
      },
    });
    return {
      abandon: () => {
        ticket.abandon();
        if (this.isSlow(enteredAt, startedAt)) record("failure", new Error("A load timed out"));
        else record("unknown");
      },
    };
  }

  /** Time lost in the queue is the origin's fault only if its loaders got nothing done meanwhile. */
  private isSlow(enteredAt: number, startedAt: number): boolean {
    if (performance.now() - startedAt >= startedAt - enteredAt) return true;
    return this.gate.running > 0 && this.succeededAt < enteredAt;
  }

  /** Breakwater's own errors come from a loader's nested calls, and say nothing about this origin. */
  private outcomeOf(error: unknown): Outcome {
    if (!(error instanceof BreakwaterError)) return "failure";
    // A probe that needs a nested load could never succeed while the breaker refuses that load.
    const ownRefusal = error instanceof BreakerOpenError && error.origin === this.gate.name;
    return ownRefusal ? "success" : "unknown";
  }

  private refusal(): Error {
    return new BreakerOpenError(this.gate.name, this.breaker.lastFailure);
  }
}
