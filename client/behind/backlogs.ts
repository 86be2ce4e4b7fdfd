import type { Core } from "../core/core";
import { scanEverywhere } from "../scripts/scan";
import { Shards } from "./shards";
import type { WriteBehindStats } from "./types";

/** The backlog of each named cache. Without names it scans Redis for the caches that have used write-behind. */
export async function backlogsOf(
  core: Core,
  caches?: Iterable<string>,
): Promise<Map<string, WriteBehindStats>> {
  const names = [...(caches ?? (await findCaches(core)))].sort();
  const entries = names.map(async (name) => [name, await new Shards(core, name).stats()] as const);
  return new Map(await Promise.all(entries));
}

async function findCaches({ topology, prefix }: Core): Promise<Set<string>> {
  const start = `${prefix}w:`;
  const names = new Set<string>();
  for await (const keys of scanEverywhere(topology, start)) {
    for (const key of keys) {
      const name = /^([\w.-]+):[\da-f]$/.exec(key.slice(start.length))?.[1];
      if (name !== undefined) names.add(name);
    }
  }
  return names;
}
