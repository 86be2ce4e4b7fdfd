import { Cluster, Redis, type RedisOptions } from "ioredis";

export const HOST = "127.0.0.1";

export type Topology = "single" | "sentinel" | "cluster";

/** Where a deployment is. Plain JSON, so that it can be handed to another process. */
export interface Address {
  readonly topology: Topology;
  /** As the command line takes it. */
  readonly url: string;
  /** The server, the sentinels, or the cluster's nodes. */
  readonly nodes: { host: string; port: number }[];
  /** The name under which the sentinels know the primary. */
  readonly name?: string;
  readonly password?: string;
  readonly sentinelPassword?: string;
  /** The certificate authority in PEM form, when the deployment speaks TLS. */
  readonly ca?: string;
}

/** `replyMapping` is left out because it changes the client's type. */
export type ClientOptions = Omit<RedisOptions, "replyMapping">;

/** A new ioredis client for any topology, built as an application would build it. */
export function connectTo(address: Address, options: ClientOptions = {}): Redis | Cluster {
  const { topology, nodes, name, password, sentinelPassword, ca } = address;
  const tls = ca === undefined ? undefined : { ca };
  const redisOptions = { password, tls, ...options };
  if (topology === "single") return new Redis({ ...nodes[0], ...redisOptions });
  if (topology === "cluster") {
    const { keyPrefix, lazyConnect, enableAutoPipelining } = options;
    return new Cluster(nodes, { redisOptions, keyPrefix, lazyConnect, enableAutoPipelining });
  }
  const secure = tls && { enableTLSForSentinelMode: true, sentinelTLS: tls };
  return new Redis({ sentinels: nodes, name, sentinelPassword, ...secure, ...redisOptions });
}

/** The `:password@` part of a URL. */
export function userInfo(password: string | undefined): string {
  return password === undefined ? "" : `:${encodeURIComponent(password)}@`;
}
