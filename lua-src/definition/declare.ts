import { matches } from "../runtime/arguments";
import { now } from "../runtime/clock";
import { redis, refuse } from "../runtime/redis";
import type { Key, Label } from "../runtime/types";
import { copiesIn, filterIn, JSON_DUTY, PENDING_DUTY, writeDuties } from "./record";
import { storedDuties } from "./stored";

const MOST_DUTIES = 256;

/**
 * Adds a duty to a cache's definition, unless it is there. Others may be relied on to do it from one second after
 * the time beside it in the record.
 *
 * @param key The definition, `<prefix>d:<cache>`.
 * @param duty `copies:<count>`, `filter:<name>`, `pending` or `json`.
 * @returns The definition's record.
 */
export default function declareDuty(key: Key, duty: Label): string {
  // A misspelt duty would make every client refuse the cache.
  if (!isDuty(duty)) refuse("duty must be copies:<1 to 128>, filter:<name>, pending or json");
  if (!matches(key, "d:[%w_.-]+$", 0)) refuse("the key must be <prefix>d:<cache>");
  const duties = storedDuties(key);
  for (const known of duties) if (known.name === duty) return writeDuties(duties);
  if (duties.length >= MOST_DUTIES) refuse("a definition holds at most 256 duties");
  duties.push({ name: duty, since: now() });
  const record = writeDuties(duties);
  redis.call("SET", key, record);
  return record;
}

function isDuty(duty: string): boolean {
  return (copiesIn(duty) ?? filterIn(duty)) !== undefined || duty === PENDING_DUTY || duty === JSON_DUTY;
}
