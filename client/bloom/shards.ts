import { SHARDS } from "../../lua-src/bloom/probes";
import type { Core } from "../core/core";
import type { Link } from "../scripts/connection/link";
import { bloom } from "../scripts/generated/bloom";
import type { Operation } from "../scripts/operation";
import type { Argument } from "../scripts/script";
import type { FilterSettings } from "./options";

export type Shards = ReturnType<typeof shardsOf>;

/** How long a rebuild's leftovers outlive its process. */
export const REBUILD_LEASE = 120_000;

/** One filter's keys in Redis and the scripts that work on them, batched so that no command runs long. */
export function shardsOf({ prefix, runner }: Core, name: string, { maxAge, size }: FilterSettings) {
  const lookup = ({ notBefore }: Link) => ({ maxAge, notBefore });
  const add = ({ notBefore }: Link) => ({ notBefore });
  const begin = ({ notBefore }: Link) => ({ ...size, lease: REBUILD_LEASE, notBefore });
  return {
    all: Array.from({ length: SHARDS }, (_, shard) => shard),
    key: (shard: number): string => `${prefix}b:${name}:${String(shard)}`,
    hasOne: runner.prepare(bloom.has, lookup),
    hasGroup: runner.prepare(bloom.has, lookup, { mostKeys: 4 }),
    addOne: runner.prepare(bloom.add, add),
    addGroup: runner.prepare(bloom.add, add, { mostKeys: 2 }),
    clear: runner.prepare(bloom.clear, undefined),
    info: runner.prepare(bloom.info, lookup, { mostKeys: 1 }),
    begin: runner.prepare(bloom.begin, begin, { mostKeys: 1 }),
    renew: runner.prepare(bloom.renew, { lease: REBUILD_LEASE }),
    merge: runner.prepare(bloom.merge, lookup, { mostKeys: 1 }),
    abandon: runner.prepare(bloom.abandon, undefined, { mostKeys: 1 }),
  };
}

/** A call whose reply is handed to `note` at once, with the link that it came through. */
export function callNoting<Args extends Argument[], Reply>(
  operation: Operation<Args, Reply>,
  key: string,
  args: Args,
  note: (link: Link) => void,
): Promise<Reply> {
  return new Promise((resolve, onError) => {
    const onReply = (reply: Reply, link: Link): void => {
      note(link);
      resolve(reply);
    };
    operation.send({ key, args, onReply, onError });
  });
}
