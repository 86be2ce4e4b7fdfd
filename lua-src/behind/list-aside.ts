import type { Count, Key } from "../runtime/types";
import { walk } from "./queue";
import { replyOf, sizeOf, type RowReply } from "./row";
import { readShard } from "./shard";

const PAGE_ROWS = 100;
const PAGE_BYTES = 262144;

/**
 * Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
 *
 * @param key The shard.
 * @param cursor 0, and then the cursor of the last reply until that is 0.
 */
export default function listAside(key: Key, cursor: Count): [cursor: Count, rows: RowReply[]] {
  const shard = readShard(key);
  const rows: RowReply[] = [];
  let bytes = 0;
  const reached = walk(shard, shard.aside, cursor, (row) => {
    if (rows.length >= PAGE_ROWS || bytes >= PAGE_BYTES) return false;
    bytes += sizeOf(row);
    rows.push(replyOf(row));
    return true;
  });
  return [reached < shard.aside.tail ? reached : 0, rows];
}
