import { setTimeout as sleep } from "node:timers/promises";

/** Counts the queries that are at a database at once. */
export class Database {
  active = 0;
  peak = 0;
  queries = 0;

  /** Takes a time, or lasts until a promise settles. */
  async query(until: number | Promise<unknown> = 2) {
    this.queries++;
    this.peak = Math.max(this.peak, ++this.active);
    try {
      await (typeof until === "number" ? sleep(until) : until);
      return "row";
    } finally {
      this.active--;
    }
  }
}

export const times = <T>(count: number, each: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => each(index));
