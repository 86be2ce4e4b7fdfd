import type { Entry } from "../../../lua-src/entry/record";
import type { Space } from "../space";
import { tagPairs } from "../tags";

/** Whether none of an entry's tags has been deleted since its load began, here or in Redis. */
export async function tagsAlive({ tags, changes }: Space, entry: Entry): Promise<boolean> {
  const pairs = tagPairs(entry.tags);
  const hidden = (): boolean => pairs.some(([name]) => changes.undelivered.hidesTag(name));
  return !hidden() && (await tags.match(pairs)) && !hidden();
}
