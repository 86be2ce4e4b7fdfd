import { createHash } from "node:crypto";
import { MOST_TALLIED } from "../../lua-src/fleet/terms";
import type { TopKeys } from "./top-keys";

const LONGEST_NAME = 128;

/** Empties `keys` into the argument of `fleet.merge`. */
export function tallyOf(keys: TopKeys): string {
  return keys
    .drain(MOST_TALLIED)
    .map(([id, reads]) => `${reads}:${encodeURIComponent(nameOf(id))},`)
    .join("");
}

/** The digest keeps long keys that begin alike from adding up to one hot key. */
function nameOf(id: string): string {
  if (id.length <= LONGEST_NAME) return id;
  const digest = createHash("sha256").update(id).digest("hex").slice(0, 8);
  return `${id.slice(0, LONGEST_NAME - 9).toWellFormed()}…${digest}`;
}
