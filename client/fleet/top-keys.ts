const CAPACITY = 2048;

/** Counts the most frequent keys of a stream in bounded space. A count is never too high. */
export class TopKeys {
  private counts = new Map<string, number>();

  get size(): number {
    return this.counts.size;
  }

  add(key: string, weight: number): void {
    const count = this.counts.get(key);
    if (count === undefined && this.counts.size >= CAPACITY) this.dropLowerHalf();
    this.counts.set(key, (count ?? 0) + weight);
  }

  /** The `most` highest, in order. Counting then starts again. */
  drain(most: number): [key: string, count: number][] {
    const counted = [...this.counts];
    this.counts = new Map();
    return counted.sort((a, b) => b[1] - a[1]).slice(0, most);
  }

  /** Half at once costs less for each new key than keeping them in order would. */
  private dropLowerHalf(): void {
    const sorted = Float64Array.from([...this.counts.values()]).sort();
    const median = sorted[CAPACITY / 2] as number;
    const kept = new Map<string, number>();
    this.counts.forEach((count, key) => {
      if (count > median) kept.set(key, count);
    });
    this.counts = kept;
  }
}
