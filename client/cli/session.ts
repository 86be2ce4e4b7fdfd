import type { Cluster, Redis } from "ioredis";
import { Dialer } from "./connection/dialer";
import { discover } from "./connection/discover";
import type { Deployment, Node } from "./connection/endpoint";
import { routingClient } from "./connection/routing-client";
import { parseTarget, type TargetOptions } from "./connection/target";
import { printJson } from "./output";

export interface GlobalOptions extends TargetOptions {
  prefix: string;
  json?: boolean;
}

/** What a command works with. Nothing connects, and no address is needed, until the command asks. */
export class Session {
  private openDialer: Dialer | undefined;
  private discovery: Promise<Deployment> | undefined;
  private readonly cleanUps: (() => unknown)[] = [];

  constructor(readonly options: GlobalOptions) {}

  get timeoutMs(): number {
    return this.dialer.target.timeoutMs;
  }

  /** The ACL user of the address. */
  get username(): string {
    return this.dialer.target.address.username ?? "default";
  }

  deployment(): Promise<Deployment> {
    return (this.discovery ??= discover(this.dialer));
  }

  /** Runs `work` on one server, in the address's database. Replies have their RESP2 shapes. */
  on<T>(node: Node, work: (redis: Redis) => Promise<T>): Promise<T> {
    const { db } = this.dialer.target.address;
    return this.dialer.on(node.endpoint, async (redis) => {
      if (db !== 0) await redis.select(db);
      return work(redis);
    });
  }

  /** A client that routes by key, for `createBreakwater`. */
  async client(): Promise<Redis | Cluster> {
    const deployment = await this.deployment();
    // ioredis would retry a wrong password for ever, and take database 0 in place of one that is refused.
    const [first] = deployment.nodes;
    if (first && deployment.topology !== "cluster") await this.on(first, () => Promise.resolve());
    const client = routingClient(this.dialer, deployment);
    client.on("error", () => undefined);
    this.onClose(() => client.disconnect());
    return client;
  }

  /** Prints `data` under --json, and otherwise the text. */
  print(data: unknown, text: () => string): void {
    if (this.options.json) printJson(data);
    else console.log(text());
  }

  /** Registers work for the end of the command; the last registered runs first. */
  onClose(cleanUp: () => unknown): void {
    this.cleanUps.unshift(cleanUp);
  }

  async close(): Promise<void> {
    try {
      for (const cleanUp of this.cleanUps) await cleanUp();
    } finally {
      this.openDialer?.close();
    }
  }

  private get dialer(): Dialer {
    return (this.openDialer ??= new Dialer(parseTarget(this.options)));
  }
}
