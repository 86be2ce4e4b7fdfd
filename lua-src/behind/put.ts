import { now, nowMicros } from "../runtime/clock";
import { refuse } from "../runtime/redis";
import type { Bytes, Count, Instant, Key, Label, Token } from "../runtime/types";
import { dequeue, enqueue } from "./queue";
import { readRow, saveRow, sizeOf, type Row } from "./row";
import { readShard, saveShard } from "./shard";

/**
 * Queues a change in place of any earlier one to its key, and gives it a version: the greater of the shard's
 * last plus one and Redis's time in microseconds, so that versions rise even if the shard is lost.
 * `late` and `full` change nothing. Call it between `entry.beginWrite` and `entry.finishWrite`.
 *
 * @param key The shard, `<prefix>w:<cache>:<first hexadecimal digit of the id's SHA-1>`.
 * @param id The changed key, as text.
 * @param keyType The type in which the flusher is given the key.
 * @param token Names this write, so that sending it twice queues it once.
 * @param payload The encoded value. Empty to delete.
 */
export default function put(
  key: Key,
  id: Bytes,
  keyType: "string" | "number" | "bigint",
  token: Token,
  payload: Bytes,
  settings: {
    /** After this the caller has given up, and the change is refused. */
    deadline: Instant;
    /** The label of the value's shape. */
    schema: Label | undefined;
    /** The most rows in a shard, those set aside included. */
    mostRows: Count;
    /** The most bytes of ids and payloads in a shard. A row that is alone may be larger. */
    mostBytes: Count;
  },
): [verdict: "queued", version: Count] | [verdict: "late" | "full"] {
  if (id === "") refuse("id must not be empty");
  const shard = readShard(key);
  const before = readRow(shard, id);
  if (before !== undefined && before.token === token) return ["queued", before.version];
  if (now() > settings.deadline) return ["late"];
  const version = Math.max(shard.lastVersion + 1, nowMicros());
  const schema = settings.schema ?? "";
  const place = before?.place ?? 0;
  const row: Row = { id, version, queue: "p", place, keyType, token, schema, failure: "", payload };
  const growth = sizeOf(row) - (before === undefined ? 0 : sizeOf(before));
  const others = shard.pending.size + shard.aside.size - (before === undefined ? 0 : 1);
  if (before === undefined && others >= settings.mostRows) return ["full"];
  if (growth > 0 && others > 0 && shard.bytes + growth > settings.mostBytes) return ["full"];
  // A row keeps its place, or one that changes often would never reach the front.
  if (before?.queue === "p") saveRow(shard, row);
  else enqueue(shard, shard.pending, row, now());
  if (before?.queue === "a") dequeue(shard, before);
  shard.lastVersion = version;
  shard.bytes = Math.max(shard.bytes + growth, 0);
  saveShard(shard);
  return ["queued", version];
}
