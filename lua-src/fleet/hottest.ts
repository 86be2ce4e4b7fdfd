import { digits } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Count, Key } from "../runtime/types";
import { readRankingHeader } from "./ranking";
import { MOST_RANKED } from "./terms";

/**
 * `keys` holds percent-encoded keys, hottest first. A key's `reads` divided by `allReads` is its share of the
 * cache's recent reads. `unreadable`: the key holds another format.
 */
type Hottest =
  [state: "ranked", allReads: number, keys: [key: string, reads: number][]] | [state: "unreadable"];

/**
 * Lists a cache's most-read keys.
 *
 * @param ranking The cache's ranking.
 * @param most The number of keys wanted.
 */
export default function hottest(ranking: Key, most: Count): Hottest {
  const header = readRankingHeader(ranking);
  if (header === undefined) return ["unreadable"];
  const limit = digits(Math.min(most, MOST_RANKED));
  const ranked = redis.call(
    "ZRANGE",
    ranking,
    "+inf",
    "1",
    "BYSCORE",
    "REV",
    "LIMIT",
    "0",
    limit,
    "WITHSCORES",
  );
  const keys: [key: string, reads: number][] = [];
  for (let at = 0; at < ranked.length; at += 2) {
    keys.push([ranked[at] as string, Math.min(tonumber(ranked[at + 1]) ?? 0, 2 ** 52)]);
  }
  return ["ranked", header.reads, keys];
}
