import { InvalidArgumentError } from "../errors";
import { parseDuration, type Duration } from "../input/duration";
import { keyText } from "../input/key";
import { sourceOf, type IoredisClient } from "../scripts/connection/source";
import { Topology } from "../scripts/connection/topology";
import { Messages } from "../scripts/messages";
import { Runner } from "../scripts/runner";
import { Events } from "./events";
import { Life } from "./life";
import { Sweeper } from "./sweeper";

export interface CoreOptions {
  /** A URL, or an ioredis `Redis` or `Cluster` whose settings are copied. The instance is left untouched. */
  redis: string | IoredisClient;
  /** Goes before every key and channel, after the instance's own `keyPrefix`. Default `"bw:"`. */
  prefix?: string;
  /** How long Redis may stay silent before it counts as down. Default 500 ms. */
  redisTimeout?: Duration;
}

export const LONGEST_TIMEOUT = 3_600_000;

/** What every feature is built on. */
export class Core {
  readonly prefix: string;
  readonly redisTimeout: number;
  readonly topology: Topology;
  readonly runner: Runner;
  readonly messages: Messages;
  readonly events = new Events();
  readonly sweeper = new Sweeper();
  readonly life = new Life();
  /** Set only while metrics are published. */
  onLoaderEnd: ((cache: string, ms: number, outcome: "ok" | "error") => void) | undefined;

  constructor({ redis, prefix = "bw:", redisTimeout = 500 }: CoreOptions) {
    this.redisTimeout = parseDuration(redisTimeout, "redisTimeout");
    if (this.redisTimeout > LONGEST_TIMEOUT)
      throw new InvalidArgumentError("redisTimeout must be at most 1 hour");
    const source = sourceOf(redis, this.redisTimeout);
    this.prefix = source.keyPrefix + (prefix === "" ? "" : keyText(prefix, "prefix"));
    this.topology = new Topology(source, this.redisTimeout);
    this.runner = new Runner(this.topology);
    this.messages = new Messages(this.topology);
    this.topology.on("down", ({ endpoint }, error) => {
      this.events.emit("redisDown", { node: endpoint.address, error });
    });
    this.topology.on("up", ({ endpoint }) => {
      this.events.emit("redisUp", { node: endpoint.address });
    });
  }

  /** Resolves when every primary answers, and rejects with the cause if one does not. */
  async ready(): Promise<void> {
    await Promise.all((await this.topology.found()).map((link) => link.call("ping")));
  }

  /** `patience` is how long work under way may take to finish. */
  async close(patience = Math.max(2000, 4 * this.redisTimeout)): Promise<void> {
    try {
      await this.life.close(patience);
    } finally {
      this.sweeper.close();
      this.messages.close();
      this.topology.close();
    }
  }
}
