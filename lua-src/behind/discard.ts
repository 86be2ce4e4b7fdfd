import type { Bytes, Key } from "../runtime/types";
import { removeRow } from "./queue";
import { readRow } from "./row";
import { readShard, saveShard } from "./shard";

/**
 * Drops a row that was set aside, for good. Its entry may hold the dropped value, so call this between
 * `entry.beginWrite` and an `entry.finishWrite` that deletes.
 *
 * @param key The shard.
 * @param id The row's key, as text.
 * @allowOom
 */
export default function discard(key: Key, id: Bytes): "discarded" | "not-aside" {
  const shard = readShard(key);
  const row = readRow(shard, id);
  if (row === undefined || row.queue !== "a") return "not-aside";
  removeRow(shard, row);
  saveShard(shard);
  return "discarded";
}
