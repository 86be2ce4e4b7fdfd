import { randomBytes } from "node:crypto";
import { Cluster, type Redis } from "ioredis";
import { onTestFinished } from "vitest";
import type * as Client from "../../client/index";
import { nextTurn } from "../../client/core/time";
import { type Address, type ClientOptions, connectTo } from "../../tools/servers";
import { currentTest } from "./current-test";
import { image, type TestTopology } from "./environment";
import type { User } from "./least-privilege";

type Options = Partial<Parameters<typeof Client.createBreakwater>[0]>;

// Loaded apart, so that a fault in the client fails only the suites that use it.
const entry = "../../client/index";
const client = await (import(entry) as Promise<typeof Client>).catch((error: unknown) => error as Error);

/** A deployment as one test sees it. Whatever it opens is closed when the test ends. */
export interface TestRedis<Connection extends Redis | Cluster = Redis | Cluster> {
  readonly topology: TestTopology;
  readonly address: Address;
  readonly url: string;
  /** Unique to the running test. */
  readonly prefix: string;
  /** The ACL user that `breakwater()` connects as: on a shared deployment, one with least privileges. */
  readonly user: User | undefined;
  connect(options?: ClientOptions): Connection;
  /** A new instance under this test's prefix, as another process of one application would have. */
  breakwater(options?: Options): ReturnType<typeof Client.createBreakwater>;
  /** A connection to each primary. */
  primaries(): Promise<Redis[]>;
  /** This test's keys on all primaries, sorted, with their prefix. Definitions and housekeeping are left out. */
  keys(): Promise<string[]>;
  /** Gives a cache these duties since long ago, which spares the test the second that a new one takes. */
  declare(cache: string, ...duties: string[]): Promise<unknown>;
}

/** A marker comes and goes with each wait for replicas, and an image's append-only file sets off a sweep. */
const HOUSEKEEPING = image ? /^[dgmr]:/ : /^[dgm]:/;

const prefixes = new WeakMap<object, string>();

export function testRedis<Connection extends Redis | Cluster>(
  address: () => Address,
  user: () => User | undefined,
  dial: (options: ClientOptions) => Redis | Cluster = (options) => connectTo(address(), options),
): TestRedis<Connection> {
  const redis: TestRedis<Connection> = {
    get topology() {
      return address().topology;
    },
    get address() {
      return address();
    },
    get url() {
      return address().url;
    },
    get prefix() {
      // It must not end like a kind of key, such as "e:", or a key could be read in two ways.
      const prefix = prefixes.get(currentTest()) ?? `t${randomBytes(5).toString("hex").slice(1)}0:`;
      prefixes.set(currentTest(), prefix);
      return prefix;
    },
    get user() {
      return user();
    },
    connect(options) {
      // Breakwater never sends CLIENT SETINFO, so its ACL rule does not allow a test's own client to.
      const connection = dial({ disableClientInfo: true, ...options });
      // Tests break connections on purpose, and a command that fails still rejects.
      connection.on("error", () => undefined);
      onTestFinished(() => connection.disconnect());
      return connection as Connection;
    },
    breakwater(options = {}) {
      if (client instanceof Error) throw client;
      const bw = client.createBreakwater({
        prefix: redis.prefix,
        // A busy machine is not an outage. Tests of timeouts pass their own.
        redisTimeout: 5000,
        // Suites assert on the exact keys and commands.
        monitoring: false,
        ...options,
        redis: options.redis ?? redis.connect({ lazyConnect: true, ...user() }),
      });
      // After an outage close() rejects by design; tests of that call it themselves.
      onTestFinished(async ({ task }) => {
        // A test that has failed leaves calls that nobody awaits, and their rejections would bury its own error.
        const unheard = () => undefined;
        if (task.result?.state === "fail") process.on("unhandledRejection", unheard);
        await bw.close().catch(unheard);
        if (task.result?.state !== "fail") return;
        await nextTurn();
        process.off("unhandledRejection", unheard);
      });
      return bw;
    },
    async primaries() {
      const connection: Redis | Cluster = redis.connect();
      await connection.ping();
      return connection instanceof Cluster ? connection.nodes("master") : [connection];
    },
    async keys() {
      const found = await Promise.all((await redis.primaries()).map((node) => node.keys(`${redis.prefix}*`)));
      return found
        .flat()
        .filter((key) => !HOUSEKEEPING.test(key.slice(redis.prefix.length)))
        .sort();
    },
    declare: (cache, ...duties) =>
      redis.connect().set(`${redis.prefix}d:${cache}`, `1D${duties.map((duty) => `${duty}@1,`).join("")}`),
  };
  return redis;
}
