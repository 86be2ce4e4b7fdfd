import { Cluster, Redis } from "ioredis";
import { optionsOf } from "../../scripts/connection/address-options";
import type { Dialer } from "./dialer";
import type { Deployment } from "./endpoint";

/** An ioredis client for the whole deployment, as an application would have. It connects on first use. */
export function routingClient(dialer: Dialer, { topology, nodes }: Deployment): Redis | Cluster {
  const { address, timeoutMs, tls } = dialer.target;
  const waits = { connectTimeout: timeoutMs, commandTimeout: timeoutMs, disconnectTimeout: 0 };
  const options = { ...optionsOf(address, tls), ...waits };
  if (topology !== "cluster") {
    return new Redis({ ...options, sentinelCommandTimeout: timeoutMs, lazyConnect: true });
  }
  const { username, password, family } = options;
  return new Cluster(
    nodes.flatMap((node) => ("host" in node.endpoint ? [node.endpoint] : [])),
    {
      redisOptions: { username, password, family, tls, ...waits },
      lazyConnect: true,
      slotsRefreshTimeout: timeoutMs,
      // Certificates name hosts, not the addresses that those resolve to.
      dnsLookup: (host, done) => done(null, host),
    },
  );
}
