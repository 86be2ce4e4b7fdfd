/** Counts work under way, so that its end can be awaited. */
export class Work {
  private working = 0;
  private readonly idlers: (() => void)[] = [];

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
}
