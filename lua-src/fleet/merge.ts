import { digits, find } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Key, Token } from "../runtime/types";
import { TALLY_ITEM, type ReadCount, type Tally } from "./arguments";
import { currentPeriod, rankingHeaderText, readRankingHeader } from "./ranking";
import { MOST_RANKED, RANKING_LIFE } from "./terms";

const REMEMBERED_MERGES = 16;

/**
 * Adds one process's most-read keys to a cache's ranking, which keeps 256 and halves them every three seconds.
 *
 * @param ranking The cache's ranking.
 * @param token New for each tally. A repeat of one of the last 16 is ignored.
 * @param reads All of the process's reads of the cache since its last tally.
 * @param tally The part of them that went to each of its most-read keys.
 * @returns `unreadable`: the key holds another format, and is left to expire.
 */
export default function merge(
  ranking: Key,
  token: Token,
  reads: ReadCount,
  tally: Tally | undefined,
): "merged" | "repeated" | "unreadable" {
  const header = readRankingHeader(ranking);
  if (header === undefined) return "unreadable";
  if (find(`,${header.merges}`, `,${token},`, 0) >= 0) return "repeated";
  const divisor = 2 ** Math.max(currentPeriod() - header.period, 0);
  const next = rankingHeaderText(Math.floor(header.reads / divisor) + reads, remember(token, header.merges));
  // Added before the old one goes: a key that vanished while its slot migrates could not be written again.
  redis.call("ZADD", ranking, "-1", next);
  if (header.member !== undefined) redis.call("ZREM", ranking, header.member);
  redis.call("PEXPIRE", ranking, digits(RANKING_LIFE));
  if (divisor > 1) fade(ranking, divisor);
  for (const [count, key] of string.gmatch(tally ?? "", TALLY_ITEM)) {
    redis.call("ZINCRBY", ranking, count as string, key as string);
  }
  redis.call("ZREMRANGEBYRANK", ranking, "1", digits(-MOST_RANKED - 1));
  return "merged";
}

function remember(token: Token, earlier: string): string {
  const tokens = [`${token},`];
  for (const [each] of string.gmatch(earlier, "[^,]*,")) {
    if (tokens.length === REMEMBERED_MERGES) break;
    tokens.push(each as string);
  }
  return table.concat(tokens);
}

function fade(ranking: Key, divisor: number): void {
  const ranked = redis.call("ZRANGE", ranking, digits(-MOST_RANKED - 1), "-1", "WITHSCORES");
  const faded: string[] = [];
  for (let at = 0; at < ranked.length; at += 2) {
    const count = Math.min(tonumber(ranked[at + 1]) ?? 0, 2 ** 52);
    if (count < 0) continue;
    faded.push(digits(Math.floor(count / divisor)));
    faded.push(ranked[at] as string);
  }
  if (faded.length > 0) redis.call("ZADD", ranking, ...faded);
  redis.call("ZREMRANGEBYSCORE", ranking, "0", "0");
}
