import type { Link } from "./connection/link";

/** Pages of one node's keys that begin with `prefix`, which is taken as text and not as a pattern. */
export async function* scan(link: Link, prefix: string): AsyncGenerator<string[]> {
  const pattern = `${prefix.replace(/[\\*?[\]]/g, "\\$&")}*`;
  let cursor = "0";
  do {
    const [next, keys] = (await link.call("scan", cursor, "MATCH", pattern, "COUNT", "1000")) as [
      string,
      string[],
    ];
    cursor = next;
    if (keys.length > 0) yield keys;
  } while (cursor !== "0");
}
