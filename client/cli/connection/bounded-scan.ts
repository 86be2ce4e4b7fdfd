import type { Redis } from "ioredis";
import { literal } from "../../scripts/scan";

const PAGE = 1000;

/** Pages of one node's keys that begin with `prefix`, until SCAN has passed about `most` keys of any kind. */
export async function* boundedScan(
  redis: Redis,
  prefix: string,
  most: number,
): AsyncGenerator<{ keys: string[]; last: boolean }> {
  let cursor = "0";
  for (let passed = 0; passed < most; passed += PAGE) {
    const page = Math.min(PAGE, most - passed);
    const [next, keys] = await redis.scan(cursor, "MATCH", `${literal(prefix)}*`, "COUNT", page);
    yield { keys, last: next === "0" };
    if (next === "0") return;
    cursor = next;
  }
}
