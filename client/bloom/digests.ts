import { hash } from "node:crypto";
import { shardOf } from "../../lua-src/bloom/probes";
import { invalid } from "../input/invalid";
import { keyText } from "../input/key";
import type { CacheKey } from "../input/key";

/** Digests that one script call takes to one shard. */
export interface Group {
  readonly shard: number;
  readonly digests: string[];
  /** Where each digest's key stands in the caller's list. */
  readonly places: number[];
}

const GROUP_SIZE = 32;
/** How many keys of a long list are on their way at once. It bounds memory, and other callers' wait. */
const WINDOW_SIZE = 2048;

export function digestOf(id: string): string {
  return hash("sha256", id);
}

/** Checks every key before any is used. */
export function idsOf(keys: Iterable<CacheKey>): string[] {
  // A string is iterable too, and would be taken letter by letter.
  if (!(Symbol.iterator in Object(keys)) || typeof keys === "string")
    throw invalid("keys", "a list of keys", keys);
  return Array.from(keys, (key) => keyText(key));
}

/** Visits all of `ids` in groups, hashing each window of them while Redis works on the one before. */
export async function forEachGroup(ids: string[], visit: (group: Group) => Promise<void>): Promise<void> {
  let previous: Promise<unknown> | undefined;
  for (let start = 0; start < ids.length; start += WINDOW_SIZE) {
    const groups = groupsOf(ids.slice(start, start + WINDOW_SIZE).map(digestOf), start);
    const current = Promise.all(groups.map(visit));
    await previous;
    previous = current;
  }
  await previous;
}

export function groupsOf(digests: Iterable<string>, firstPlace = 0): Group[] {
  const groups: Group[] = [];
  const open = new Map<number, Group>();
  let place = firstPlace;
  for (const digest of digests) {
    const shard = shardOf(digest);
    let group = open.get(shard);
    if (!group || group.digests.length === GROUP_SIZE) {
      group = { shard, digests: [], places: [] };
      open.set(shard, group);
      groups.push(group);
    }
    group.digests.push(digest);
    group.places.push(place++);
  }
  return groups;
}
