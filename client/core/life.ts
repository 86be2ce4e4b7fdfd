import { ClosedError } from "../errors";
import { Work } from "./work";

/** The background work of one instance, and what must happen before its connections close. */
export class Life extends Work {
  /** True from the start of `close()`: new calls are refused, work under way may finish. */
  closing = false;
  /** Calls that a user is awaiting: `close()` lets them end, but `idle()` does not wait for them. */
  readonly calls = new Work();
  private readonly finishers = new Set<() => Promise<void> | void>();
  private readonly stoppers = new Set<() => void>();

  checkOpen(): void {
    if (this.closing) throw new ClosedError();
  }

  /** Runs at the start of `close()`, with Redis still connected. The wait for it is bounded. */
  onClosing(finish: () => Promise<void> | void): () => void {
    this.finishers.add(finish);
    return () => this.finishers.delete(finish);
  }

  /** Runs last, and must clear every timer and end every wait. What it throws, `close()` rejects with. */
  onClosed(stop: () => void): () => void {
    this.stoppers.add(stop);
    return () => this.stoppers.delete(stop);
  }

  async close(patience: number): Promise<void> {
    this.closing = true;
    const failures: unknown[] = [];
    const run = async (step: () => Promise<void> | void): Promise<void> => {
      try {
        await step();
      } catch (error) {
        failures.push(error);
      }
    };
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      Promise.all([this.calls.idle(), ...[...this.finishers].map(run)]).then(() => this.idle()),
      new Promise((resolve) => (timer = setTimeout(resolve, patience))),
    ]);
    clearTimeout(timer);
    await Promise.all([...this.stoppers].map(run));
    const [first, ...others] = failures;
    // Each names work that the user must now make up for, so none may hide the rest.
    if (first instanceof Error && others.length > 0) Object.assign(first, { others });
    if (failures.length > 0) throw first;
  }
}
