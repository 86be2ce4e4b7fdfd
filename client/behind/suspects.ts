import { LRUCache } from "lru-cache";
import type { Row } from "./rows";

interface Suspect {
  /** How many flushes had succeeded when it first failed. */
  readonly successes: number;
  failuresAlone: number;
}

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
    for (const { id } of rows) {
      const suspect = this.suspects.get(id) ?? { successes: this.successes, failuresAlone: 0 };
      if (rows.length === 1) suspect.failuresAlone++;
      this.suspects.set(id, suspect);
    }
  }

  failuresAlone({ id }: Row): number {
    return this.suspects.peek(id)?.failuresAlone ?? 0;
  }

  othersSucceeded({ id }: Row): boolean {
    return this.successes > (this.suspects.peek(id)?.successes ?? Infinity);
  }

  forget({ id }: Row): void {
    this.suspects.delete(id);
  }
}
