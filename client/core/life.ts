import { ClosedError } from "../errors";

/** The background work of one instance, and what must happen before its connections close. */
export class Life {
  /** True from the start of `close()`: new calls are refused, work under way may finish. */
  closing = false;
  private working = 0;
  private readonly idlers: (() => void)[] = [];
  private readonly finishers = new Set<() => Promise<void> | void>();
  private readonly stoppers = new Set<() => void>();

  checkOpen(): void {
    if (this.closing) throw new ClosedError();
  }

  /** `idle()` waits from here until the matching `end()`. */
  begin(): void {
    this.working++;
  }

  end(): void {
    if (--this.working === 0 && this.idlers.length > 0)
      for (const resolve of this.idlers.splice(0)) resolve();
  }

  /** Has `idle()` wait for work whose outcome is dealt with elsewhere. */
  track(work: Promise<unknown>): void {
    this.begin();
    const end = this.end.bind(this);
    work.then(end, end);
  }

  idle(): Promise<void> {
    return this.working === 0 ? Promise.resolve() : new Promise((resolve) => this.idlers.push(resolve));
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
      Promise.all([...this.finishers].map(run)).then(() => this.idle()),
      new Promise((resolve) => (timer = setTimeout(resolve, patience))),
    ]);
    clearTimeout(timer);
    await Promise.all([...this.stoppers].map(run));
    if (failures.length > 0) throw failures[0];
  }
}
