import { readEntry, TOMBSTONE, writeEntry } from "../entry/record";
import { readStored } from "../entry/stored";
import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { redis, refuse } from "../runtime/redis";
import type { Bytes, Key, Millis, Token } from "../runtime/types";
import { COPY_LIFE } from "./placement";

/**
 * Fills a copy from its home entry, under the lease. It lives for `freshFor` from the claim, and 2 s at most.
 *
 * @param copy The copy.
 * @param lease The token given to `claim`.
 * @param record The home entry's record, read after the claim. Empty to give the lease up.
 * @param freshFor The freshness that the home entry had left when it was read.
 */
export default function fill(
  copy: Key,
  lease: Token,
  record: Bytes,
  freshFor: Millis,
): "filled" | "dropped" | "lost" {
  const entry = readEntry(record);
  if (record !== "" && (entry === undefined || entry.kind === TOMBSTONE))
    refuse("record must be an entry's record");
  const held = readStored(copy).lease;
  if (held?.token !== lease) return "lost";
  const life = Math.min(freshFor, COPY_LIFE);
  const left = held.since + life - now();
  if (entry === undefined || left <= 0) {
    redis.call("DEL", copy);
    return "dropped";
  }
  entry.filledAt = held.since;
  entry.freshFor = life;
  redis.call("SET", copy, writeEntry(entry), "PX", digits(left));
  return "filled";
}
