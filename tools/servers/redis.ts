import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { type Address, HOST, userInfo } from "./address";
import { loopbackCertificate } from "./certificate";
import { launch, onFreePort } from "./launch";
import { killChild, tempDir } from "./reaper";

export interface ServerOptions {
  /** More redis-server arguments, such as `["--maxmemory", "2mb"]`. */
  args?: string[];
  /** Speak only TLS, with `loopbackCertificate()`. */
  tls?: boolean;
  password?: string;
}

export interface RedisServer {
  readonly url: string;
  readonly address: Address;
  readonly port: number;
  readonly pid: number;
  readonly dir: string;
  /** Running and not frozen. */
  readonly responsive: boolean;
  /** Runs one command on a connection of its own. Replies have their RESP2 shapes. */
  call(command: string, ...args: (string | number)[]): Promise<unknown>;
  /** Ends the process and removes its files. */
  stop(): Promise<void>;
  /** A crash: nothing is saved, and `restart()` can follow. */
  kill(): Promise<void>;
  /** Kills the process if it runs, and starts it on the same port, from its snapshot if `SAVE` made one. */
  restart(): Promise<void>;
  /** Connections stay open and nothing is answered. */
  freeze(): void;
  thaw(): void;
}

const DEFAULTS = { bind: HOST, save: '""', "repl-diskless-sync-delay": 0, "repl-ping-replica-period": 1 };

/** Starts a real redis-server on a free loopback port. */
export function startRedis(options: ServerOptions = {}): Promise<RedisServer> {
  const config = Object.entries(DEFAULTS).map(([name, value]) => `${name} ${value}`);
  if (options.password !== undefined) config.push(`masterauth ${JSON.stringify(options.password)}`);
  return startServer(config, options);
}

/** Starts a data server or a sentinel from the lines of its configuration file. */
export async function startServer(config: string[], options: ServerOptions): Promise<RedisServer> {
  const { args = [], tls = false, password } = options;
  const dir = tempDir("redis");
  const file = join(dir.path, "redis.conf");
  const auth = password === undefined ? [] : [`requirepass ${JSON.stringify(password)}`];
  const first = await onFreePort(async (port) => {
    const listen = tls ? tlsConfig(port) : [`port ${port}`];
    writeFileSync(file, [`dir ${JSON.stringify(dir.path)}`, ...listen, ...auth, ...config, ""].join("\n"));
    return { port, child: await launch([file, ...args]) };
  }).catch(async (error: unknown) => {
    await dir.remove();
    throw error;
  });

  const { port } = first;
  let { child } = first;
  let frozen = false;
  const url = `${tls ? "rediss" : "redis"}://${userInfo(password)}${HOST}:${port}`;
  const ca = tls ? loopbackCertificate().pem : undefined;
  const address: Address = { topology: "single", url, nodes: [{ host: HOST, port }], password, ca };
  return {
    url,
    address,
    port,
    dir: dir.path,
    get pid() {
      return child.pid ?? NaN;
    },
    get responsive() {
      return !frozen && child.exitCode === null && child.signalCode === null;
    },
    call: (command, ...rest) => callOnce(address, command, rest),
    kill: () => killChild(child),
    async stop() {
      await killChild(child);
      await dir.remove();
    },
    async restart() {
      await killChild(child);
      child = await launch([file, ...args]);
      frozen = false;
    },
    freeze() {
      frozen = child.kill("SIGSTOP");
    },
    thaw() {
      child.kill("SIGCONT");
      frozen = false;
    },
  };
}

function tlsConfig(port: number): string[] {
  const { certFile, keyFile } = loopbackCertificate();
  const files = Object.entries({ cert: certFile, key: keyFile, "ca-cert": certFile });
  return [
    ...["port 0", `tls-port ${port}`, "tls-auth-clients no", "tls-replication yes", "tls-cluster yes"],
    ...files.map(([name, path]) => `tls-${name}-file ${JSON.stringify(path)}`),
  ];
}

async function callOnce(address: Address, command: string, args: (string | number)[]): Promise<unknown> {
  const { nodes, password, ca } = address;
  const client = new Redis({
    ...nodes[0],
    password,
    tls: ca === undefined ? undefined : { ca },
    protocol: 2,
    enableReadyCheck: false,
    disableClientInfo: true,
    retryStrategy: null,
    commandTimeout: 10_000,
    disconnectTimeout: 0,
  });
  client.on("error", () => undefined);
  try {
    return await client.call(command, ...args);
  } finally {
    client.disconnect();
  }
}
