import type { Redis } from "ioredis";
import { InvalidArgumentError, RedisRefusedError, RedisUnavailableError } from "../../errors";
import { messageOf } from "../errors";
import { clusterNodes } from "./cluster-nodes";
import type { Dialer } from "./dialer";
import { type Deployment, type Endpoint, label, type Node } from "./endpoint";
import { fieldsOf, ifAllowed, replicasIn } from "./replies";
import { sentinelNodes } from "./sentinel-nodes";
import type { Target } from "./target";

/** Asks all seeds at once, so that a dead one costs no time, and lists the deployment's data servers. */
export async function discover(dialer: Dialer): Promise<Deployment> {
  const { seeds, sentinel } = dialer.target.address;
  const ask = async (seed: Endpoint): Promise<Deployment> => {
    if (!sentinel) return dialer.on(seed, (redis) => describe(redis, seed, dialer.target));
    const nodes = await dialer.onSentinel(seed, (redis) => sentinelNodes(redis, seed, sentinel.name));
    return { topology: "sentinel", nodes };
  };
  const { topology, nodes } = await Promise.any(seeds.map(ask)).catch((error: unknown) => {
    throw mostTelling((error as AggregateError).errors);
  });
  const order = (node: Node): string => `${node.role} ${label(node.endpoint)}`;
  return {
    topology,
    nodes: nodes.toSorted((a, b) => order(a).localeCompare(order(b), "en", { numeric: true })),
  };
}

/** A seed that answered says more than those that did not. */
function mostTelling(errors: unknown[]): unknown {
  const answered = errors.find((error) => !(error instanceof RedisUnavailableError));
  return answered ?? new RedisUnavailableError(errors.map(messageOf).join(" | "));
}

async function describe(redis: Redis, seed: Endpoint, { address }: Target): Promise<Deployment> {
  // HELLO, unlike INFO, is open to every ACL user.
  const hello = fieldsOf(await ifAllowed(redis.call("HELLO", 2)));
  if (hello.get("mode") === "sentinel") {
    throw new InvalidArgumentError(
      `${label(seed)} is a sentinel: use redis+sentinel://${label(seed)}/<name>`,
    );
  }
  if (hello.get("mode") === "cluster") {
    if (address.db !== 0) throw new InvalidArgumentError("A cluster has only database 0");
    const nodes = await clusterNodes(redis, seed, address.tls);
    if (nodes.length === 0)
      throw new RedisRefusedError(`${label(seed)} belongs to a cluster that serves no slots`);
    return { topology: "cluster", nodes };
  }
  if (address.seeds.length > 1) {
    throw new InvalidArgumentError(`Several hosts need a cluster or Sentinel, and ${label(seed)} is neither`);
  }
  const info = (await ifAllowed(redis.info("replication"))) ?? "";
  const replicas = replicasIn(info)
    .filter(({ port }) => port > 0)
    .map(({ host, port }): Node => ({ endpoint: { host, port }, role: "replica", optional: true }));
  const role = hello.get("role") === "replica" ? "replica" : "primary";
  return { topology: "single", nodes: [{ endpoint: seed, role }, ...replicas] };
}
