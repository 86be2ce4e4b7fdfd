import type { Redis } from "ioredis";
import { type Endpoint, label, type Node } from "./endpoint";
import { ifAllowed } from "./replies";

/** Every node of the cluster that `seed` belongs to. */
export async function clusterNodes(redis: Redis, seed: Endpoint, tls: boolean): Promise<Node[]> {
  const table = await ifAllowed(redis.call("CLUSTER", "NODES"));
  if (typeof table === "string") return table.split("\n").flatMap((line) => parseLine(line, seed, tls));
  // Every cluster client may ask this, but it leaves out primaries that have no slots yet.
  const nodes = (await redis.cluster("SLOTS")).flatMap(([, , ...holders]) =>
    holders.map(([host, port], index): Node => {
      return {
        endpoint: host ? { host, port } : { ...seed, port },
        role: index === 0 ? "primary" : "replica",
      };
    }),
  );
  return [...new Map(nodes.map((node) => [label(node.endpoint), node])).values()];
}

/** A line is `id ip:port@bus[,hostname] flags ...`. */
function parseLine(line: string, seed: Endpoint, tls: boolean): Node[] {
  const match = /^\S+ (\S*):(\d+)@\d+(?:,([^,\s]*))?\S* (\S+)/.exec(line);
  if (!match) return [];
  const [, ip = "", port, hostname, flagList = ""] = match;
  const flags = flagList.split(",");
  if (flags.includes("handshake") || flags.includes("noaddr")) return [];
  // A failed primary whose slots have moved on will come back as a replica, if at all.
  const replaced = flags.includes("fail") && line.trim().split(" ").length <= 8;
  const role = flags.includes("master") && !replaced ? "primary" : "replica";
  // A node that has met no other does not know its own address.
  if (ip === "") return [{ endpoint: seed, role }];
  return [{ endpoint: { host: tls && hostname ? hostname : ip, port: Number(port) }, role }];
}
