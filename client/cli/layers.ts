import { type Entry, type Lease, readEntry, readLease } from "../../lua-src/entry/record";
import { readWriters, type Writers } from "../../lua-src/entry/writers";

/** What an entry's key holds, with leases and writers shown even when their time has run out. */
export interface Layers {
  entry?: Entry;
  lease?: Lease;
  writers?: Writers;
}

/** `undefined` for garbage or an unknown format. */
export function layersOf(raw: string): Layers | undefined {
  const lease = readLease(raw);
  const writers = readWriters(raw);
  const rest = (lease ?? writers)?.rest;
  if (rest === "") return { lease, writers };
  const entry = readEntry(rest ?? raw);
  return entry && { entry, lease, writers };
}
