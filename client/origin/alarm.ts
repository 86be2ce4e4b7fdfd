import { performance } from "node:perf_hooks";

/** One timer that rings at the earliest time asked for. It does not keep the process alive. */
export class Alarm {
  private at = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onRing: () => void) {}

  ringBy(at: number): void {
    if (at >= this.at) return;
    clearTimeout(this.timer);
    this.at = at;
    this.timer = setTimeout(this.ring, Math.max(1, Math.ceil(at - performance.now()))).unref();
  }

  clear(): void {
    clearTimeout(this.timer);
    this.at = Infinity;
  }

  private readonly ring = (): void => {
    this.at = Infinity;
    this.onRing();
  };
}
