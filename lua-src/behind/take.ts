import { now } from "../runtime/clock";
import { refuse } from "../runtime/redis";
import type { Count, Key, Lifetime, Token } from "../runtime/types";
import { trim, walk } from "./queue";
import { replyOf, sizeOf, type RowReply } from "./row";
import { allowWhenFull, leaseLeft, readShard, saveShard } from "./shard";

const MOST_TAKEN = 10000;
const MOST_RETRIED = 4;

/**
 * Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
 * due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
 *
 * @param key The shard.
 * @param owner The flusher's token, new for each batch.
 * @param mostRows The most pending rows to read, up to 10,000.
 * @param mostBytes The most bytes of ids and payloads to read. A first row may be larger.
 * @allowOom
 */
export default function take(
  key: Key,
  owner: Token,
  mostRows: Count,
  mostBytes: Count,
  settings: {
    /** How long the lease lasts unless it is renewed. */
    leaseFor: Lifetime;
    /** How long a row stays aside before it is tried again. */
    retryAfter: Lifetime;
  },
): [pending: RowReply[], aside: RowReply[]] {
  if (mostRows > MOST_TAKEN) refuse("mostRows must be at most 10,000");
  const shard = readShard(key);
  const pending: RowReply[] = [];
  const aside: RowReply[] = [];
  if (shard.pending.size + shard.aside.size === 0) return [pending, aside];
  if (shard.owner !== owner && leaseLeft(shard) > 0) return [pending, aside];
  trim(shard, shard.pending);
  trim(shard, shard.aside);
  let bytes = 0;
  walk(shard, shard.pending, 0, (row) => {
    if (pending.length >= mostRows || (bytes > 0 && bytes + sizeOf(row) > mostBytes)) return false;
    bytes += sizeOf(row);
    pending.push(replyOf(row));
    return true;
  });
  walk(shard, shard.aside, 0, (row, since) => {
    if (aside.length >= MOST_RETRIED || now() - since < settings.retryAfter) return false;
    aside.push(replyOf(row));
    return true;
  });
  if (pending.length + aside.length > 0) {
    shard.owner = owner;
    shard.leaseEnds = now() + settings.leaseFor;
  }
  allowWhenFull(shard);
  saveShard(shard);
  return [pending, aside];
}
