import type { Bytes, Key } from "../runtime/types";
import { moveToBack } from "./queue";
import { readRow } from "./row";
import { readShard, saveShard } from "./shard";

/**
 * Puts a row that was set aside back in the queue, with its version.
 *
 * @param key The shard.
 * @param id The row's key, as text.
 * @allowOom
 */
export default function retry(key: Key, id: Bytes): "queued" | "not-aside" {
  const shard = readShard(key);
  const row = readRow(shard, id);
  if (row === undefined || row.queue !== "a") return "not-aside";
  moveToBack(shard, shard.pending, row);
  saveShard(shard);
  return "queued";
}
