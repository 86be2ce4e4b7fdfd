import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import type { Credentials } from "../../scripts/connection/address";
import { type Endpoint, label } from "./endpoint";
import { explain } from "./explain";
import type { Target } from "./target";

/** Talks to single servers, once and without retries, so that a failure has one cause to report. */
export class Dialer {
  private readonly clients: Redis[] = [];
  private readonly connections = new Map<string, Promise<Redis>>();

  constructor(readonly target: Target) {}

  /** Runs `work` on a data server. Replies have their RESP2 shapes; a failure names the server. */
  on<T>(endpoint: Endpoint, work: (redis: Redis) => Promise<T>): Promise<T> {
    return this.run(label(endpoint), endpoint, this.target.address, work);
  }

  onSentinel<T>(endpoint: Endpoint, work: (redis: Redis) => Promise<T>): Promise<T> {
    return this.run(`Sentinel ${label(endpoint)}`, endpoint, this.target.address.sentinel ?? {}, work);
  }

  close(): void {
    for (const client of this.clients) client.disconnect();
  }

  private optionsFor(
    endpoint: Endpoint,
  ): Pick<RedisOptions, "tls" | "family" | "connectTimeout" | "disconnectTimeout"> {
    const { tls, timeoutMs, address } = this.target;
    const named = "host" in endpoint && !isIP(endpoint.host) ? { servername: endpoint.host } : {};
    return {
      tls: tls && { ...tls, ...named },
      family: address.family ?? 0,
      connectTimeout: timeoutMs,
      // A frozen server never acknowledges a hang-up.
      disconnectTimeout: 0,
    };
  }

  private async run<T>(
    name: string,
    endpoint: Endpoint,
    credentials: Credentials,
    work: (redis: Redis) => Promise<T>,
  ): Promise<T> {
    const connection = this.connections.get(name) ?? this.open(endpoint, credentials);
    this.connections.set(name, connection);
    try {
      return await work(await connection);
    } catch (error) {
      throw explain(error, name, this.target);
    }
  }

  private async open(endpoint: Endpoint, { username, password }: Credentials): Promise<Redis> {
    const redis = new Redis({
      ...endpoint,
      ...this.optionsFor(endpoint),
      commandTimeout: this.target.timeoutMs,
      protocol: 2,
      lazyConnect: true,
      retryStrategy: null,
      enableReadyCheck: false,
      disableClientInfo: true,
    });
    this.clients.push(redis);
    // ioredis rejects with "Connection is closed", and gives the cause only to its listeners.
    let cause: unknown;
    redis.on("error", (error) => (cause ??= error));
    try {
      await redis.connect();
      await logIn(redis, { username, password });
    } catch (error) {
      throw cause ?? error;
    }
    return redis;
  }
}

async function logIn(redis: Redis, { username, password }: Credentials): Promise<void> {
  // An ACL user may lack PING, and that refusal shows just as well that Redis is there.
  const harmless = /^NOPERM|without any password configured|no password is set/;
  const user = username === undefined ? [] : [username];
  const greeting =
    (username ?? password) === undefined ? redis.ping() : redis.call("AUTH", ...user, password ?? "");
  await greeting.catch((error: unknown) => {
    if (!(error instanceof Error && harmless.test(error.message))) throw error;
  });
}
