import { now } from "../runtime/clock";
import type { Count, Key, Millis } from "../runtime/types";
import { readPlace } from "./queue";
import { leaseLeft, readShard, type Queue, type Shard } from "./shard";

type Inspected = [
  pending: Count,
  setAside: Count,
  bytes: Count,
  pendingFor: Millis,
  asideFor: Millis,
  leaseLeft: Millis,
  head: Count,
  tail: Count,
  deferrals: Count,
];

/**
 * Counts a shard's rows, at a cost that does not depend on their number.
 *
 * @param key The shard.
 * @returns `pendingFor` and `asideFor` are how long the first row of each queue has waited. `head` and `tail`
 * are places in the pending queue, and `deferrals` counts the rows sent to its back unflushed.
 */
export default function inspect(key: Key): Inspected {
  const shard = readShard(key);
  const { pending, aside } = shard;
  return [
    pending.size,
    aside.size,
    shard.bytes,
    waited(shard, pending, now()),
    // A head that is still among empty places looks overdue, so that a flusher comes and moves it on.
    waited(shard, aside, 0),
    leaseLeft(shard),
    pending.head,
    pending.tail,
    shard.deferrals,
  ];
}

function waited(shard: Shard, queue: Queue, otherwiseSince: number): number {
  if (queue.size === 0) return 0;
  return Math.max(now() - (readPlace(shard, queue, queue.head)?.since ?? otherwiseSince), 0);
}
