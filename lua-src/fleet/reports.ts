import { redis } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { openReport } from "./envelope";

/**
 * Lists the reports of the last five seconds.
 *
 * @param board The reports of all processes.
 * @returns One body for each process, in no order.
 */
export default function reports(board: Key): string[] {
  const bodies: string[] = [];
  for (const stored of redis.call("HVALS", board)) {
    const body = openReport(stored);
    if (body !== undefined) bodies.push(body);
  }
  return bodies;
}
