import { AsyncResource } from "node:async_hooks";
import { OriginOverloadedError } from "./errors";
import type { OriginTask, Ticket } from "./gate";
import type { Line } from "./line";
import { NestedCalls, type Permit } from "./nested-calls";
import { startTracked, startUntracked, stopTracking } from "./nesting";

/** The books that a gate's loads keep. */
export interface Books {
  readonly name: string;
  running: number;
  /** The running loads that cannot give up their permit. */
  untracked: number;
  readonly queue: Line<Load>;
  /** Loaders whose nested calls were answered. */
  readonly returning: Line<Load>;
  /** Hands out the permits that are free. */
  advance(): void;
}

/** A loader that timed out may still be at the database, but one that never settles must not keep a permit. */
const OVERTIME = 60_000;

/** One task's way through a gate. */
export class Load implements Ticket, Permit {
  ahead: Load | undefined = undefined;
  behind: Load | undefined = undefined;
  private state: "new" | "queued" | "running" | "nested" | "returning" | "over" = "new";
  private context: AsyncResource | undefined = undefined;
  private calls: NestedCalls | undefined = undefined;
  private overtime: NodeJS.Timeout | undefined = undefined;

  constructor(
    private readonly books: Books,
    private readonly task: OriginTask,
  ) {}

  wait(): void {
    // Otherwise the loader would see the AsyncLocalStorage (tenant, trace) of whoever freed its permit.
    this.context = new AsyncResource("BreakwaterLoad");
    this.state = "queued";
    this.books.queue.join(this);
  }

  start(tracked: boolean): void {
    this.moveTo("running");
    this.books.running++;
    if (tracked) this.calls = new NestedCalls(this);
    else this.books.untracked++;
    if (this.context)
      this.context.runInAsyncScope(() => {
        this.run();
      });
    else this.run();
  }

  refuse(error: Error): void {
    if (this.calls) {
      this.end(error);
      return;
    }
    this.moveTo("over");
    this.task.refuse(error);
  }

  abandon(): void {
    if (this.state === "queued") this.moveTo("over");
    if (this.state === "over") return;
    this.overtime ??= setTimeout(() => {
      this.end(new OriginOverloadedError(this.books.name, "no permit came free after a nested cache call"));
    }, OVERTIME).unref();
  }

  giveUp(): void {
    this.moveTo("nested");
    this.books.advance();
  }

  askAgain(): void {
    this.state = "returning";
    this.books.returning.join(this);
    this.books.advance();
  }

  resume(): void {
    this.moveTo("running");
    this.books.running++;
    this.calls?.deliver();
  }

  private run(): void {
    const settled = (): void => {
      this.end();
    };
    (this.calls ? startTracked(this.calls, this.task) : startUntracked(this.task)).then(settled, settled);
  }

  private end(refusal?: Error): void {
    if (this.state === "over") return;
    this.moveTo("over");
    if (this.overtime) clearTimeout(this.overtime);
    if (this.calls) {
      stopTracking();
      this.calls.end(refusal);
    } else this.books.untracked--;
    this.books.advance();
  }

  private moveTo(state: Load["state"]): void {
    if (this.state === "running") this.books.running--;
    else if (this.state === "queued") this.books.queue.leave(this);
    else if (this.state === "returning") this.books.returning.leave(this);
    this.state = state;
  }
}
