import { Cluster, Redis } from "ioredis";
import type { Dialer } from "./dialer";
import type { Deployment } from "./endpoint";

/** An ioredis client for the whole deployment, as an application would have. It connects on first use. */
export function routingClient(dialer: Dialer, { topology, nodes }: Deployment): Redis | Cluster {
  const { address, timeoutMs, tls } = dialer.target;
  const { seeds, sentinel, username, password, db } = address;
  const endpoint = nodes.find((node) => !node.optional)?.endpoint;
  const options = {
    ...(endpoint && dialer.optionsFor(endpoint)),
    username,
    password,
    commandTimeout: timeoutMs,
  };
  if (topology === "cluster") {
    return new Cluster(
      nodes.flatMap((node) => ("host" in node.endpoint ? [node.endpoint] : [])),
      {
        redisOptions: { ...options, tls },
        lazyConnect: true,
        slotsRefreshTimeout: timeoutMs,
        // Certificates name hosts, not the addresses that those resolve to.
        dnsLookup: (host, done) => done(null, host),
      },
    );
  }
  if (!sentinel) return new Redis({ ...endpoint, ...options, db, lazyConnect: true });
  return new Redis({
    ...options,
    db,
    lazyConnect: true,
    name: sentinel.name,
    sentinels: seeds.flatMap((seed) => ("host" in seed ? [seed] : [])),
    sentinelUsername: sentinel.username,
    sentinelPassword: sentinel.password,
    sentinelCommandTimeout: timeoutMs,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
  });
}
