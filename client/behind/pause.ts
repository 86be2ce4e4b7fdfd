import { performance } from "node:perf_hooks";

/** A wait that can be cut short. It never keeps the process alive. */
export class Pause {
  private timer: NodeJS.Timeout | undefined;
  private endsAt = 0;
  private resume: (() => void) | undefined;

  wait(duration: number): Promise<void> {
    return new Promise((resolve) => {
      this.resume = resolve;
      this.endsAt = Infinity;
      this.endWithin(duration);
    });
  }

  endWithin(duration: number): void {
    const { resume } = this;
    if (!resume || performance.now() + duration >= this.endsAt) return;
    clearTimeout(this.timer);
    this.endsAt = performance.now() + duration;
    this.timer = setTimeout(() => {
      this.resume = undefined;
      resume();
    }, duration).unref();
  }
}
