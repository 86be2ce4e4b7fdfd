import type { End } from "./sample";

export interface PileUp {
  startsInMs: number;
  lastsMs: number;
  entries: number;
  /** Its rate of ends over the rate if all entries were evenly spread. */
  timesSteady: number;
}

/** The window is this share of an entry's freshness, so that one rule suits any `ttl`. */
const WINDOW_SHARE = 0.05;
const SHORTEST_WINDOW = 1000;
const TIMES_STEADY = 5;
/** Fewer could be chance, and are no burden. */
const FEWEST_ENTRIES = 50;

/**
 * The fullest window in which entries end far faster than they would if evenly spread, where each ends once
 * in its own span of freshness. `fresh` is sorted by the time left.
 */
export function pileUpOf(fresh: readonly End[]): PileUp | undefined {
  const steadyRate = fresh.reduce((sum, { freshFor }) => sum + 1 / freshFor, 0);
  let worst: PileUp | undefined;
  for (const window of windowsFor(fresh)) {
    let first = 0;
    fresh.forEach(({ left }, last) => {
      while (left - (fresh[first] as End).left > window) first++;
      const entries = last - first + 1;
      if (entries < Math.max(FEWEST_ENTRIES, TIMES_STEADY * steadyRate * window, worst?.entries ?? 0)) return;
      const startsInMs = (fresh[first] as End).left;
      const lastsMs = Math.max(left - startsInMs, SHORTEST_WINDOW);
      worst = { startsInMs, lastsMs, entries, timesSteady: Math.round(entries / lastsMs / steadyRate) };
    });
  }
  return worst;
}

/** The narrow one finds a spike that is a small part of a large cache. */
function windowsFor(fresh: readonly End[]): number[] {
  const median = fresh.map(({ freshFor }) => freshFor).sort((a, b) => a - b)[fresh.length >> 1] ?? 0;
  const wide = median * WINDOW_SHARE;
  return [wide, wide / 10].map((window) => Math.max(window, SHORTEST_WINDOW));
}
