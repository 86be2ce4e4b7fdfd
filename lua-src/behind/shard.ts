// A shard is one hash. Its `state` field holds the counters; docs/write-behind.md specifies the rest.
import { now } from "../runtime/clock";
import { digits, wholeNumber } from "../runtime/native";
import { isError, redis } from "../runtime/redis";
import type { Key } from "../runtime/types";

/** Numbered places from `head` up to, but not including, `tail`. Those whose row has left are empty. */
export interface Queue {
  name: "p" | "a";
  size: number;
  head: number;
  tail: number;
}

export interface Shard {
  key: Key;
  lastVersion: number;
  bytes: number;
  /** How often a row has gone to the back of the queue without being flushed. */
  deferrals: number;
  pending: Queue;
  aside: Queue;
  leaseEnds: number;
  owner: string;
}

const EMPTY_STATE = "1,0,0,0,0,0,0,0,0,0,0,";

/** Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is. */
export function unreadable(): never {
  error("UNREADABLE the write-behind shard holds another format", 0);
}

export function readShard(key: Key): Shard {
  const raw = redis.pcall("HGET", key, "state");
  // TYPE raises the error again if the cause was a missing permission for the key.
  if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none") unreadable();
  const [list, owner] = string.match(raw === false ? EMPTY_STATE : (raw as string), "^1,([%d,]+,)([%w_-]*)$");
  if (list === undefined) unreadable();
  const numbers: number[] = [];
  for (const [field] of string.gmatch(list, "(%d*),"))
    numbers.push(wholeNumber(field as string) ?? unreadable());
  if (numbers.length !== 10) unreadable();
  const at = (index: number): number => numbers[index] as number;
  return {
    key,
    lastVersion: at(0),
    bytes: at(1),
    deferrals: at(2),
    pending: { name: "p", size: at(3), head: at(4), tail: at(5) },
    aside: { name: "a", size: at(6), head: at(7), tail: at(8) },
    leaseEnds: at(9),
    owner: owner as string,
  };
}

export function saveShard(shard: Shard): void {
  const { pending, aside } = shard;
  const state = string.format(
    "1,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%s,%s",
    shard.lastVersion,
    shard.bytes,
    shard.deferrals,
    pending.size,
    pending.head,
    pending.tail,
    aside.size,
    aside.head,
    aside.tail,
    digits(shard.leaseEnds),
    shard.owner,
  );
  redis.call("HSET", shard.key, "state", state);
}

export function leaseLeft(shard: Shard): number {
  return Math.max(shard.leaseEnds - now(), 0);
}

/** Flushing is what frees a full Redis, which lets a script write only once it has run a delete. */
export function allowWhenFull(shard: Shard): void {
  redis.call("HDEL", shard.key, "");
}
