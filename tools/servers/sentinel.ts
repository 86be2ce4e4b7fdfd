import { type Address, HOST, userInfo } from "./address";
import { Fleet, isPrimary, serverAt, untilInSync } from "./fleet";
import { type RedisServer, type ServerOptions, startRedis, startServer } from "./redis";
import { all, until } from "./until";

export interface SentinelOptions extends ServerOptions {
  sentinelPassword?: string;
  /** Silence after which the primary counts as down. */
  downAfterMs?: number;
}

export interface SentinelDeployment {
  readonly url: string;
  readonly address: Address;
  /** The three data servers, whatever their present roles. */
  readonly servers: RedisServer[];
  readonly sentinels: RedisServer[];
  /** The primary that the sentinels name now. */
  primary(): Promise<RedisServer>;
  replicas(): Promise<RedisServer[]>;
  /** Resolves to the new primary once every sentinel names it. "crash" kills the old one; "planned" keeps it. */
  failover(how?: "crash" | "planned"): Promise<RedisServer>;
  stop(): Promise<void>;
}

const NAME = "main";

/** Starts one primary, two replicas and three sentinels, and resolves when they are able to fail over. */
export function startSentinel(options: SentinelOptions = {}): Promise<SentinelDeployment> {
  return Fleet.assemble(async (fleet) => {
    const first = await fleet.addOne(() => startRedis(options));
    const args = [...(options.args ?? []), "--replicaof", HOST, String(first.port)];
    const followers = await fleet.add(2, () => startRedis({ ...options, args }));
    await Promise.all(followers.map((replica) => untilInSync(replica, first)));
    const sentinels = await fleet.add(3, () => startWatcher(first, options));
    await until("the sentinels know each other and both replicas", () =>
      all(sentinels, async (sentinel) =>
        String(await sentinel.call("INFO")).includes("slaves=2,sentinels=3"),
      ),
    );
    return deployment(fleet, [first, ...followers], sentinels, options);
  });
}

function startWatcher(primary: RedisServer, options: SentinelOptions): Promise<RedisServer> {
  const { tls, password, sentinelPassword, downAfterMs = 1000 } = options;
  const config = [
    `bind ${HOST}`,
    `sentinel monitor ${NAME} ${HOST} ${primary.port} 2`,
    `sentinel down-after-milliseconds ${NAME} ${downAfterMs}`,
    // A split vote is retried after twice this.
    `sentinel failover-timeout ${NAME} 3000`,
    `sentinel parallel-syncs ${NAME} 2`,
    ...(password === undefined ? [] : [`sentinel auth-pass ${NAME} ${JSON.stringify(password)}`]),
  ];
  return startServer(config, { args: ["--sentinel"], tls, password: sentinelPassword });
}

function deployment(
  fleet: Fleet,
  servers: RedisServer[],
  sentinels: RedisServer[],
  { tls, password, sentinelPassword }: SentinelOptions,
): SentinelDeployment {
  const nodes = sentinels.map(({ port }) => ({ host: HOST, port }));
  const hosts = nodes.map(({ port }) => `${HOST}:${port}`).join(",");
  const query = sentinelPassword ? `?sentinelPassword=${encodeURIComponent(sentinelPassword)}` : "";
  const url = `${tls ? "rediss" : "redis"}+sentinel://${userInfo(password)}${hosts}/${NAME}${query}`;
  const ca = servers[0]?.address.ca;

  const awake = (): RedisServer[] => sentinels.filter((sentinel) => sentinel.responsive);
  const namedBy = async (sentinel: RedisServer): Promise<RedisServer> => {
    const [, port] = (await sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME)) as string[];
    return serverAt(servers, Number(port));
  };
  const primary = (): Promise<RedisServer> => Promise.any(awake().map(namedBy));

  return {
    url,
    address: { topology: "sentinel", url, nodes, name: NAME, password, sentinelPassword, ca },
    servers,
    sentinels,
    primary,
    async replicas() {
      const current = await primary();
      return servers.filter((server) => server !== current);
    },
    async failover(how = "crash") {
      const old = await primary();
      if (how === "crash") await old.kill();
      else {
        await until("a sentinel agrees to fail over", async () => {
          return (await awake()[0]?.call("SENTINEL", "FAILOVER", NAME)) === "OK";
        });
      }
      await until("every sentinel names a new primary", () =>
        all(awake(), async (sentinel) => {
          const named = await namedBy(sentinel);
          return named !== old && (await isPrimary(named));
        }),
      );
      return primary();
    },
    stop: () => fleet.stop(),
  };
}
