import { createHash } from "node:crypto";

/** A seeded stream of choices. Each path, such as `(seed, "faults", epoch)`, gives a stream of its own. */
export class Random {
  private state: number;

  constructor(...path: (string | number)[]) {
    this.state = createHash("sha256").update(path.join("/")).digest().readUInt32LE() || 1;
  }

  /** From 0 to just under 1, by xorshift. */
  share() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  chance(share: number) {
    return this.share() < share;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.share() * (most - least + 1));
  }

  pick<T>(items: readonly T[]) {
    return items[this.between(0, items.length - 1)]!;
  }

  weighted<Name extends string>(weights: Record<Name, number>) {
    const entries = Object.entries(weights) as [Name, number][];
    let left = this.share() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return (entries.find(([, weight]) => (left -= weight) < 0) ?? entries[0]!)[0];
  }

  shuffled<T>(items: readonly T[]) {
    const ranked = items.map((item) => ({ item, rank: this.share() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
