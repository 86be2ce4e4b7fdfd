import { digits } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Key, Token } from "../runtime/types";
import type { ReportBody } from "./arguments";
import { isCurrent, sealReport } from "./envelope";
import { MOST_PROCESSES, REPORT_LIFE } from "./terms";

/**
 * Replaces a process's report, which then counts for five seconds.
 *
 * @param board The reports of all processes.
 * @param member The process.
 * @param body Its counts, as JSON.
 * @returns `full`: 1,024 other processes have a report there.
 * @allowOom
 */
export default function report(board: Key, member: Token, body: ReportBody): "stored" | "full" {
  // A few at random, so that the cost of a report does not grow with the fleet.
  const others = redis.call("HRANDFIELD", board, "3", "WITHVALUES");
  const lapsed: string[] = [];
  for (let at = 0; at < others.length; at += 2) {
    if (!isCurrent(others[at + 1] as string)) lapsed.push(others[at] as string);
  }
  // Deleting first also lets the write through when Redis is out of memory, which is when it is wanted most.
  redis.call("HDEL", board, member, ...lapsed);
  if (redis.call("HLEN", board) >= MOST_PROCESSES) return "full";
  redis.call("HSET", board, member, sealReport(body));
  redis.call("PEXPIRE", board, digits(REPORT_LIFE));
  return "stored";
}
