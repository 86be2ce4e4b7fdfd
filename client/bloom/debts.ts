import { shardOf } from "../../lua-src/bloom/probes";

/** What one shard may lack. */
export interface Debt {
  readonly shard: number;
  readonly digests: Iterable<string>;
  /** Unless it was listed at or after this time, it lacks keys that are not known, and must be cleared. */
  readonly listedSince: number;
}

interface Total extends Debt {
  readonly digests: Set<string>;
  listedSince: number;
}

/** Past this a shard is owed a clear instead. It comes to about 100,000 for a whole filter. */
export const MOST_OWED_PER_SHARD = 900;

/** The writes that Redis may lack. */
export class Debts {
  private waiting = new Map<number, Total>();
  /** Kept apart, so that an add which fails during a retry is not written off with that retry. */
  private sent = new Map<number, Total>();

  get any(): boolean {
    return this.waiting.size > 0 || this.sent.size > 0;
  }

  covers(digest: string): boolean {
    if (!this.any) return false;
    const shard = shardOf(digest);
    return [this.waiting.get(shard), this.sent.get(shard)].some(
      (debt) => debt !== undefined && (debt.listedSince > 0 || debt.digests.has(digest)),
    );
  }

  owe({ shard, digests, listedSince }: Debt): void {
    const total = this.waiting.get(shard) ?? { shard, digests: new Set(), listedSince };
    this.waiting.set(shard, total);
    for (const digest of digests) total.digests.add(digest);
    total.listedSince =
      total.digests.size > MOST_OWED_PER_SHARD ? Infinity : Math.max(total.listedSince, listedSince);
    if (total.listedSince === Infinity) total.digests.clear();
  }

  /** Tries each debt once. `pay` resolves to whether it landed. Only one round may run at a time. */
  async settle(pay: (debt: Debt) => Promise<boolean>): Promise<void> {
    this.sent = this.waiting;
    this.waiting = new Map();
    const payments = [...this.sent.values()].map(async (debt) => {
      if (!(await pay(debt))) this.owe(debt);
      this.sent.delete(debt.shard);
    });
    await Promise.all(payments);
  }
}
