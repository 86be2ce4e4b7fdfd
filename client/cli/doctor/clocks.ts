import { performance } from "node:perf_hooks";
import type { Clock } from "../../scripts/connection/clock";
import { duration } from "../output";
import { ok, problem, type Verdict, warning } from "./finding";

/** How far a node's clock is ahead of this machine's: between the two, as far as a round trip can tell. */
export interface Offset {
  node: string;
  least: number;
  most: number;
}

const NOTICEABLE_MS = 100;
const HARMFUL_MS = 1000;

export function offsetOf(node: string, clock: Clock): Offset {
  const here = performance.timeOrigin + performance.now();
  return { node, least: clock.earliest() - here, most: clock.latest() - here };
}

/** Only a gap that no slow reply can explain counts. */
export function checkClocks(offsets: readonly Offset[]): Verdict {
  const ahead = offsets.reduce((a, b) => (b.least > a.least ? b : a));
  const behind = offsets.reduce((a, b) => (b.most < a.most ? b : a));
  const gap = ahead.least - behind.most;
  if (gap > NOTICEABLE_MS) {
    return (gap > HARMFUL_MS ? problem : warning)(
      `${ahead.node} is ${duration(gap)} ahead of ${behind.node}: a failover or reshard shifts freshness and locks by that`,
      "run NTP on every Redis host, and let it slew the clock: one that steps back can repeat a fence",
    );
  }
  const fromHere = Math.max(ahead.least, -behind.most);
  if (fromHere > HARMFUL_MS) {
    return warning(
      `Redis's clock is ${duration(fromHere)} from this machine's; Breakwater goes by Redis's alone`,
      "run NTP on whichever is wrong",
    );
  }
  return ok(offsets.length > 1 ? `the nodes agree within ${NOTICEABLE_MS} ms` : "agrees with this machine's");
}
