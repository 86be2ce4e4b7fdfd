import { startCluster, startRedis, startSentinel, until } from "../../../../tools/servers";
import type { Address, ClusterDeployment, RedisServer, Topology } from "../../../../tools/servers";
import { isPrimary, untilInSync } from "../../../../tools/servers/fleet";
import { all } from "../../../../tools/servers/until";

/** The three topologies, as the faults need them. */
export interface Deployment {
  address: Address;
  /** The servers that hold data. */
  servers: RedisServer[];
  cluster?: ClusterDeployment;
  primaries(): Promise<RedisServer[]>;
  primaryOf(key: string): Promise<RedisServer>;
  replicasOf(key: string): Promise<RedisServer[]>;
  failover(key: string, how: "crash" | "planned"): Promise<unknown>;
  /** Resolves when every server has its role again, and every replica follows its primary. */
  mend(): Promise<void>;
  /** Resolves when the sentinels have finished a failover. Their last message makes clients reconnect. */
  concluded?(): Promise<void>;
  stop(): Promise<void>;
}

const DOWN_AFTER = 1500;

export const deploy: Record<Topology, () => Promise<Deployment>> = {
  async single() {
    const server = await startRedis();
    return {
      address: server.address,
      servers: [server],
      primaries: async () => [server],
      primaryOf: async () => server,
      replicasOf: async () => [],
      failover: () => Promise.reject(new Error("A single server cannot fail over")),
      mend: async () => undefined,
      stop: server.stop,
    };
  },

  async sentinel() {
    const sentinel = await startSentinel({ downAfterMs: DOWN_AFTER });
    return {
      ...sentinel,
      primaries: async () => [await sentinel.primary()],
      primaryOf: sentinel.primary,
      replicasOf: sentinel.replicas,
      failover: (_key, how) => sentinel.failover(how),
      concluded: () =>
        until("no sentinel is failing over", () =>
          all(sentinel.sentinels, async (watcher) => {
            return !String(await watcher.call("SENTINEL", "MASTERS")).includes("failover_in_progress");
          }),
        ),
      // The sentinels would do the same, but only after many seconds.
      mend: () =>
        until("the replicas follow the primary", async () => {
          const primary = await sentinel.primary();
          const replicas = sentinel.servers.filter((server) => server !== primary);
          const agreed = await all(sentinel.sentinels, async (watcher) => {
            const named = await watcher.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", sentinel.address.name!);
            return Number((named as string[])[1]) === primary.port;
          });
          if (!agreed || !(await isPrimary(primary))) return false;
          return all(replicas, async (replica) => {
            await replica.call("REPLICAOF", "127.0.0.1", primary.port);
            return String(await replica.call("INFO", "replication")).includes("master_link_status:up");
          });
        }),
    };
  },

  async cluster() {
    const cluster = await startCluster({ nodeTimeoutMs: DOWN_AFTER });
    const { address, servers } = cluster;
    return {
      address,
      servers,
      cluster,
      primaries: () => cluster.primaries(),
      primaryOf: (key) => cluster.primaryOf(key),
      replicasOf: (key) => cluster.replicasOf(key),
      failover: (key, how) => cluster.failover(key, how),
      async mend() {
        await until("every node sees three healthy primaries and their replicas", () =>
          all(servers, async (server) => {
            const nodes = String(await server.call("CLUSTER", "NODES"));
            const up = String(await server.call("CLUSTER", "INFO")).includes("cluster_state:ok");
            return up && !nodes.includes("fail") && nodes.match(/slave/g)?.length === 3;
          }),
        );
        for (const server of servers) {
          const [role, , port] = (await server.call("ROLE")) as [string, string, number];
          if (role === "slave")
            await untilInSync(
              server,
              servers.find((other) => other.port === port)!,
            );
        }
      },
      stop: () => cluster.stop(),
    };
  },
};
