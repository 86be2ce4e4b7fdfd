// Promise 4: no value is served past the windows that the user set.
import type { Change, History, Load, Read } from "../history";
import { faultsDuring, troubled } from "./faults";
import type { Findings } from "./findings";
import { isLoad, madeBy, type KeyHistory } from "./keys";

/** Redis counts whole milliseconds, on a clock that may be slewed against the monotonic one. */
const CLOCK_GRAIN = 5;

export function checkStaleness(history: History, key: KeyHistory, findings: Findings) {
  const { cache, reads, origins } = key;
  const notFound = key.loads.filter(({ version }) => version === undefined);
  const originOf = (read: Read) =>
    read.origin === null ? notFound.findLast(({ start }) => start < read.end) : origins.get(read.origin!);
  // A value's age counts from its fill, which was over when a read first returned it.
  const filledBy = new Map<Load | Change, number>();
  for (const read of reads) {
    const origin = originOf(read);
    if (!origin) continue;
    // A fill that failed may still be on its way. A "not found" can be told from the one before it only by
    // the call that loaded it.
    const unsure = read.sources.includes("loader") && troubled(history, read.start, read.end, read.process);
    const loadedIt = isLoad(origin) && origin.calledAt === read.start && !read.stale;
    if (unsure || (read.origin === null && !loadedIt)) continue;
    const setBy = isLoad(origin) || origin.call === "writeThrough" ? Infinity : madeBy(origin);
    filledBy.set(origin, Math.min(read.end, filledBy.get(origin) ?? setBy));
  }
  const staleFor = Math.max(cache.staleWhileRevalidate, cache.staleIfError);
  for (const read of reads) {
    const origin = originOf(read);
    const age = read.start - (filledBy.get(origin!) ?? Infinity);
    if (age <= 0) continue;
    findings.judged[4]++;
    const allowed = read.origin === null ? cache.notFoundTtl : cache.ttl + (read.stale ? staleFor : 0);
    if (age <= allowed + CLOCK_GRAIN) continue;
    findings.violated(4, `a value was served at an age of ${Math.round(age)} ms, past ${allowed}`, () => ({
      origin,
      read,
      fault: faultsDuring(history, origin!.start, read.end),
      cache,
    }));
  }
}
