import { refuse } from "../runtime/redis";
import type { Bytes, Count, Key, Label, Token } from "../runtime/types";
import { moveToBack, readPlace, removeRow } from "./queue";
import { readRow } from "./row";
import { readShard, saveShard } from "./shard";

/**
 * Records what became of a row from `take`: `flushed` removes it, `deferred` sends it to the back of the
 * queue, and `aside` keeps it out of the queue. Only `flushed` works without the lease.
 *
 * `superseded`: the key has a newer change, which stays pending. `gone`: it has none. `lost`: the lease is.
 *
 * @param key The shard.
 * @param owner The token given to `take`.
 * @param id The row's key, as text.
 * @param version The version that was taken.
 * @param outcome What became of it.
 * @param failure With `aside`, the reason.
 * @allowOom
 */
export default function settle(
  key: Key,
  owner: Token,
  id: Bytes,
  version: Count,
  outcome: "flushed" | "deferred" | "aside",
  failure: Label | undefined,
): "settled" | "superseded" | "gone" | "lost" {
  if (outcome === "aside" && failure === undefined) refuse("failure must be given with aside");
  const shard = readShard(key);
  const row = readRow(shard, id);
  if (row === undefined) return "gone";
  const current = row.version === version;
  if (current && outcome === "flushed") {
    removeRow(shard, row);
  } else if (shard.owner !== owner) {
    return current ? "lost" : "superseded";
  } else if (current && outcome === "aside") {
    row.failure = failure as string;
    moveToBack(shard, shard.aside, row);
  } else if (row.queue === "p") {
    const since = outcome === "flushed" ? undefined : readPlace(shard, shard.pending, row.place)?.since;
    if (outcome !== "flushed") shard.deferrals++;
    moveToBack(shard, shard.pending, row, since);
  }
  saveShard(shard);
  return current ? "settled" : "superseded";
}
