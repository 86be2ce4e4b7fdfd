import { performance } from "node:perf_hooks";

/** Something with a deadline. Assign `due` at any time to move it. */
export interface Timed {
  /** On the `performance.now()` clock. */
  due: number;
  /** The sweeper's own bookkeeping. Start it at -1. */
  place: number;
  /** Runs on every sweep from `due` on, until the item is moved or removed. Must not throw. */
  onDue(now: number): void;
  /** The instance closed with this item still waiting. */
  onClose?(): void;
}

const SWEEP_EVERY = 10;

/** One timer for all deadlines: a timer for each call would cost a sixth of the throughput. */
export class Sweeper {
  private readonly items: Timed[] = [];
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  add(item: Timed): void {
    if (item.place >= 0) return;
    item.place = this.items.push(item) - 1;
    this.timer ??= setInterval(this.sweep, SWEEP_EVERY);
  }

  remove(item: Timed): void {
    if (item.place < 0) return;
    const last = this.items.pop() as Timed;
    if (last !== item) this.items[(last.place = item.place)] = last;
    item.place = -1;
  }

  close(): void {
    this.closed = true;
    for (const item of [...this.items]) {
      this.remove(item);
      item.onClose?.();
    }
  }

  private readonly sweep = (): void => {
    // Work that outlives the instance can still add items, which would keep the process alive.
    if (this.closed) this.close();
    if (this.items.length === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
    }
    const now = performance.now();
    for (const item of this.items.filter(({ due }) => due <= now)) if (item.place >= 0) item.onDue(now);
  };
}
