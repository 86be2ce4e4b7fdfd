import ms from "ms";
import type { End } from "./sample";

export interface Histogram {
  buckets: { fromMs: number; toMs: number; entries: number }[];
  /** Entries whose freshness ends after the last bucket. */
  later: number;
}

const MOST_BUCKETS = 20;
const STEPS = "100ms 250ms 500ms 1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d"
  .split(" ")
  .map((step) => ms(step as ms.StringValue));

/** `fresh` is sorted by the time left. */
export function histogramOf(fresh: readonly End[], within: number | undefined): Histogram {
  // A few long-lived entries must not squeeze the rest into one bucket.
  const span = within ?? fresh[Math.ceil(fresh.length * 0.99) - 1]?.left ?? 0;
  const least = span / MOST_BUCKETS;
  const step = STEPS.find((each) => each >= least) ?? Math.ceil(least / ms("1d")) * ms("1d");
  const buckets = Array.from({ length: Math.ceil(span / step) }, (_, at) => {
    return { fromMs: at * step, toMs: (at + 1) * step, entries: 0 };
  });
  let later = 0;
  for (const { left } of fresh) {
    const bucket = buckets[Math.ceil(left / step) - 1];
    if (bucket) bucket.entries++;
    else later++;
  }
  return { buckets, later };
}
