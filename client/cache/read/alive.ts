import type { Entry } from "../../../lua-src/entry/record";
import type { Space } from "../space";

/** Whether none of an entry's tags has been deleted since its load began, here or in Redis. */
export function tagsAlive({ tags, changes }: Space, entry: Entry): Promise<boolean> {
  return tags.match(entry.tags, (name) => changes.undelivered.hidesTag(name));
}
