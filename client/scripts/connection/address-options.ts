import { isIP } from "node:net";
import { checkServerIdentity, type ConnectionOptions } from "node:tls";
import type { RedisOptions } from "ioredis";
import type { Address } from "./address";

/** How to check the certificates of an address's servers, or `undefined` without TLS. */
export function tlsOf({ tls, seeds: [seed] }: Address): ConnectionOptions | undefined {
  if (!tls) return undefined;
  const typedName = seed && "host" in seed && !isIP(seed.host) ? seed.host : undefined;
  return {
    servername: typedName,
    // Managed clusters announce their nodes by IP address, under the certificate of the name that was typed.
    checkServerIdentity: (host, certificate) =>
      checkServerIdentity(host, certificate) && checkServerIdentity(typedName ?? host, certificate),
  };
}

/** The ioredis options that reach an address's first server, or the primary that its sentinels name. */
export function optionsOf(address: Address, tls = tlsOf(address)): Omit<RedisOptions, "replyMapping"> {
  const { seeds, sentinel, username, password, db, family = 0 } = address;
  const common = { username, password, db, family, tls };
  if (!sentinel) return { ...seeds[0], ...common };
  return {
    ...common,
    name: sentinel.name,
    sentinels: seeds.flatMap((seed) => ("host" in seed ? [{ ...seed, family }] : [])),
    sentinelUsername: sentinel.username,
    sentinelPassword: sentinel.password,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
  };
}
