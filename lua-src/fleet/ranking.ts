import { now } from "../runtime/clock";
import { redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { HALF_LIFE } from "./terms";

/** A ranking is a sorted set of keys by reads. Its header is the member with score -1, and so the first. */
export interface RankingHeader {
  /** The member as it is stored. A new ranking has none. */
  member: string | undefined;
  /** The number of half-lives from 1970 to the last merge. */
  period: number;
  /** All reads, those of unranked keys included. */
  reads: number;
  /** The latest merges' tokens, newest first, each followed by a comma. */
  merges: string;
}

const RANKING_FORMAT = "h1";

export function currentPeriod(): number {
  return Math.floor(now() / HALF_LIFE);
}

/** `undefined` if the key holds something else, such as another format. */
export function readRankingHeader(ranking: Key): RankingHeader | undefined {
  const first = redis.call("ZRANGE", ranking, "0", "0", "WITHSCORES");
  const member = first[0];
  if (member === undefined) return { member, period: currentPeriod(), reads: 0, merges: "" };
  const [period, reads, merges] = string.match(member, `^${RANKING_FORMAT}|(%d+)|(%d+)|([%w_,-]*)$`);
  if (first[1] !== "-1" || merges === undefined) return undefined;
  return {
    member,
    period: tonumber(period) as number,
    reads: Math.min(tonumber(reads) as number, 2 ** 52),
    merges,
  };
}

export function rankingHeaderText(reads: number, merges: string): string {
  return string.format("%s|%.0f|%.0f|%s", RANKING_FORMAT, currentPeriod(), reads, merges);
}
