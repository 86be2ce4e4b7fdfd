// Times here are microseconds, so that rates above 1,000 a second keep their precision.

/** Unused rate is saved up for this long, which makes up for round trips. */
const SAVED_UP = 100000;
const LONGEST_SLOT = 50000;

/** A reservation of the rate: `starts` loads may start at `from`, and the next reservation begins at `next`. */
export interface Slot {
  starts: number;
  from: number;
  next: number;
}

/** Slots are short and follow each other, so members that all want more take turns. */
export function reserveSlot(nextFree: number, time: number, spacing: number, wanted: number): Slot {
  const starts = Math.min(wanted, Math.ceil(LONGEST_SLOT / spacing));
  const from = Math.max(nextFree, time - SAVED_UP);
  return { starts, from, next: from + starts * spacing };
}
