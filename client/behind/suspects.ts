import { LRUCache } from "lru-cache";
import type { Row } from "./rows";

interface Suspect {
  /** How many flushes had succeeded when it first failed. */
  readonly successes: number;
  failuresAlone: number;
}

/** With the version, or a key that another process flushed after one outage would be blamed in the next. */
const nameOf = ({ version, id }: Row): string => `${String(version)}:${id}`;

/**
 * Tells a bad row from a database that is down. A row is blamed only if the database has accepted other rows
 * since it first failed, and it still fails by itself.
 */
export class Suspects {
  private successes = 0;
  private readonly suspects = new LRUCache<string, Suspect>({ maxSize: 50_000, sizeCalculation: () => 1 });

  succeeded(rows: Row[]): void {
    this.successes++;
    if (this.suspects.size > 0) for (const row of rows) this.forget(row);
  }

  failed(rows: Row[]): void {
    for (const row of rows) {
      const suspect = this.suspects.get(nameOf(row)) ?? { successes: this.successes, failuresAlone: 0 };
      if (rows.length === 1) suspect.failuresAlone++;
      this.suspects.set(nameOf(row), suspect);
    }
  }

  hasFailed(row: Row): boolean {
    return this.suspects.has(nameOf(row));
  }

  failuresAlone(row: Row): number {
    return this.suspects.peek(nameOf(row))?.failuresAlone ?? 0;
  }

  othersSucceeded(row: Row): boolean {
    return this.successes > (this.suspects.peek(nameOf(row))?.successes ?? Infinity);
  }

  forget(row: Row): void {
    this.suspects.delete(nameOf(row));
  }
}
