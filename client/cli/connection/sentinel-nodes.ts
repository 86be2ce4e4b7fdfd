import type { Redis } from "ioredis";
import { RedisRefusedError } from "../../errors";
import { type Endpoint, label, type Node } from "./endpoint";
import { fieldsOf } from "./replies";

/** The primary and the replicas that one sentinel knows under `name`. */
export async function sentinelNodes(redis: Redis, seed: Endpoint, name: string): Promise<Node[]> {
  const primary = (await redis.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)) as [string, string] | null;
  if (!primary) {
    const known = ((await redis.call("SENTINEL", "MASTERS")) as unknown[]).map((row) =>
      fieldsOf(row).get("name"),
    );
    throw new RedisRefusedError(
      `Sentinel ${label(seed)} watches no primary of that name; it knows ${known.join(", ") || "none"}`,
    );
  }
  const endpoint = { host: primary[0], port: Number(primary[1]) };
  const replicas = ((await redis.call("SENTINEL", "REPLICAS", name)) as unknown[])
    .map(fieldsOf)
    .map((fields) => ({ host: String(fields.get("ip")), port: Number(fields.get("port")) }))
    // During a failover the promoted replica is on both lists.
    .filter((replica) => label(replica) !== label(endpoint));
  return [{ endpoint, role: "primary" }, ...replicas.map((at): Node => ({ endpoint: at, role: "replica" }))];
}
