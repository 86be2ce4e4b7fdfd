import { readEntry, TOMBSTONE } from "../../lua-src/entry/record";
import type { Backlog } from "./backlog";
import type { Hold } from "./hold";
import type { Row } from "./rows";

/** What follows a commit. The row is removed last, so that after a crash all of it happens again. */
export async function acknowledge({ space, shards }: Backlog, hold: Hold, row: Row): Promise<void> {
  const { id, key } = row;
  const [[record, link]] = await Promise.all([
    space.core.runner.get.callAt(space.keyPrefix + id),
    // A rebuild that read the table before this commit has left the key out.
    ...[...space.filters].map((filter) => filter.remember(id)),
  ]);
  const entry = record === null ? undefined : readEntry(record);
  const holdsIt = entry?.kind !== TOMBSTONE && entry?.payload === row.payload && entry.schema === row.schema;
  // A reader that knows no backlog may have cached the old row, or be loading it. If the key has changed
  // again, the entry is left to that change's flush.
  if (!holdsIt && ((await shards.peek(id))?.version ?? 0) <= row.version) {
    await space.changes.delete(key, id, undefined);
  }
  await hold.settle(row, "flushed");
  // A change that came back from a snapshot may be older than the row, and readers have been given it.
  if (row.version / 1000 < link.notBefore) await space.changes.delete(key, id, undefined);
}
