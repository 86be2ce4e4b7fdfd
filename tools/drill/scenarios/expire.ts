import { setTimeout as sleep } from "node:timers/promises";
import type { Stage } from "../scenario";

const SHORT_TTL_MS = 100;

/** Caches these users for a moment, and resolves when that moment is over. */
export async function cacheAndExpire({ app, database }: Stage, ids: number[]): Promise<void> {
  const names = await database.names();
  const users = ids.map((id) => ({ id, name: names.get(id) ?? "" }));
  await app.at(0).call("set", users, SHORT_TTL_MS);
  await sleep(SHORT_TTL_MS * 1.5);
}
