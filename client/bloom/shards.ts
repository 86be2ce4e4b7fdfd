import { hash } from "node:crypto";
import { shardOf, SHARDS } from "../../lua-src/bloom/probes";
import { filterKey } from "../../lua-src/runtime/names";
import type { Instance } from "../instance";
import { bloom } from "../scripts/generated/bloom";
import type { FilterSettings } from "./sizing";

/** How long a rebuild's leftovers outlive its process. */
export const REBUILD_LEASE = 120_000;

/** One filter's keys in Redis and the scripts that work on them, batched so that no command runs long. */
export class FilterShards {
  readonly all = Array.from({ length: SHARDS }, (_, shard) => shard);
  readonly key: (shard: number) => string;
  readonly hasOne;
  readonly hasGroup;
  readonly addOne;
  readonly addGroup;
  readonly clear;
  readonly distrust;
  readonly info;
  readonly begin;
  readonly renew;
  readonly merge;
  readonly abandon;

  constructor({ prefix, transport }: Instance, name: string, { maxAge, size }: FilterSettings) {
    const lease = REBUILD_LEASE;
    const lookup = { maxAge };
    this.key = (shard): string => filterKey(prefix, name, String(shard));
    this.hasOne = transport.prepare(bloom.has, lookup);
    this.hasGroup = transport.prepare(bloom.has, lookup, { mostKeys: 4 });
    this.addOne = transport.prepare(bloom.add, {});
    this.addGroup = transport.prepare(bloom.add, {}, { mostKeys: 2 });
    this.distrust = transport.prepare(bloom.distrust, undefined);
    this.clear = transport.prepare(bloom.clear, undefined);
    this.info = transport.prepare(bloom.info, lookup, { mostKeys: 1 });
    this.begin = transport.prepare(bloom.begin, { ...size, lease }, { mostKeys: 1 });
    this.renew = transport.prepare(bloom.renew, { lease });
    this.merge = transport.prepare(bloom.merge, lookup, { mostKeys: 1 });
    this.abandon = transport.prepare(bloom.abandon, undefined, { mostKeys: 1 });
  }
}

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
