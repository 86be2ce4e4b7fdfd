import type { Link } from "../../scripts/connection/link";
import { scanEverywhere } from "../../scripts/scan";
import type { Space } from "../space";

/**
 * Deletes a cache's entries one by one, and returns the nodes that it visited. A load under way has its
 * lease in its entry's key, so the scan finds and voids that too.
 */
export async function clearEntries({ core, keyPrefix, name, changes, copies }: Space): Promise<Link[]> {
  for await (const keys of scanEverywhere(core.topology, keyPrefix)) {
    await Promise.all(keys.map((key) => changes.deleteEntry.call(key, undefined)));
  }
  // No entry has the empty key. Its message empties memory tiers, which may hold what Redis has evicted.
  await changes.deleteEntry.call(keyPrefix, undefined);
  if (copies) {
    const start = `${core.prefix}c:{`;
    for await (const keys of scanEverywhere(core.topology, start)) {
      await copies.drop(keys.filter((key) => key.startsWith(`}${name}:`, key.indexOf("}", start.length))));
    }
  }
  return core.topology.primaries;
}
