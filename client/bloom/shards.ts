import { SHARDS } from "../../lua-src/bloom/probes";
import type { Core } from "../core/core";
import type { Link } from "../scripts/connection/link";
import { bloom } from "../scripts/generated/bloom";
import type { FilterSettings } from "./options";

/** How long a rebuild's leftovers outlive its process. */
export const REBUILD_LEASE = 120_000;

/** One filter's keys in Redis and the scripts that work on them, batched so that no command runs long. */
export class Shards {
  readonly all = Array.from({ length: SHARDS }, (_, shard) => shard);
  readonly key: (shard: number) => string;
  readonly hasOne;
  readonly hasGroup;
  readonly addOne;
  readonly addGroup;
  readonly clear;
  readonly info;
  readonly begin;
  readonly renew;
  readonly merge;
  readonly abandon;

  constructor({ prefix, runner }: Core, name: string, { maxAge, size }: FilterSettings) {
    const lease = REBUILD_LEASE;
    const lookup = withNotBefore({ maxAge });
    this.key = (shard): string => `${prefix}b:${name}:${String(shard)}`;
    this.hasOne = runner.prepare(bloom.has, lookup);
    this.hasGroup = runner.prepare(bloom.has, lookup, { mostKeys: 4 });
    this.addOne = runner.prepare(bloom.add, withNotBefore({}));
    this.addGroup = runner.prepare(bloom.add, withNotBefore({}), { mostKeys: 2 });
    this.clear = runner.prepare(bloom.clear, undefined);
    this.info = runner.prepare(bloom.info, lookup, { mostKeys: 1 });
    this.begin = runner.prepare(bloom.begin, withNotBefore({ ...size, lease }), { mostKeys: 1 });
    this.renew = runner.prepare(bloom.renew, { lease });
    this.merge = runner.prepare(bloom.merge, lookup, { mostKeys: 1 });
    this.abandon = runner.prepare(bloom.abandon, undefined, { mostKeys: 1 });
  }
}

function withNotBefore<Settings>(settings: Settings): (link: Link) => Settings & { notBefore: number } {
  return ({ notBefore }) => ({ ...settings, notBefore });
}
