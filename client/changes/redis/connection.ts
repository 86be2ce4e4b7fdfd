import type { Redis } from "ioredis";
import { RedisUnavailableError } from "../../errors";
import type { Link } from "../../scripts/connection/link";
import type { Topology } from "../../scripts/connection/topology";
import { slotOf } from "../../scripts/slot";
import { FeedStoppedError } from "../errors";
import type { Fields } from "../formats/message";

type Argument = string | number | Buffer;
/** An entry that was trimmed while pending has no fields. */
export type RawEntry = [id: Buffer, fields: Buffer[] | null];

interface Dialled {
  link: Link;
  redis: Redis;
  ready: Promise<void>;
}

const MOST_REDIRECTS = 5;

export function fieldsOf(flat: Buffer[]): Fields {
  return flat.flatMap((name, at): Fields => (at % 2 === 0 ? [[name, flat[at + 1] as Buffer]] : []));
}

/**
 * A connection of its own to the node that holds one key, opened when needed. The shared one will not do: a
 * blocking read would stall it, and it decodes replies, which would damage a message that is not UTF-8.
 */
export class Connection {
  private open: Dialled | undefined;
  private closed = false;

  constructor(
    private readonly topology: Topology,
    readonly key: string,
  ) {}

  /** Replies hold bytes. */
  async call(command: string, ...args: Argument[]): Promise<unknown> {
    const { topology } = this;
    await topology.found();
    let link = topology.owner(slotOf(this.key));
    for (let redirects = 0, asking = false; ; redirects++) {
      if (this.closed) throw new FeedStoppedError();
      const { redis, ready } = this.to(link);
      try {
        await ready;
        if (asking) redis.asking().catch(() => undefined);
        return await redis.callBuffer(command, args);
      } catch (caught) {
        const error = caught as Error;
        const refused =
          error.name === "ReplyError" && !/^(READONLY|LOADING|MASTERDOWN|UNBLOCKED) /.test(error.message);
        if (!refused) {
          this.drop(redis);
          // The shared link knows the cause, such as a wrong password, where this one only saw a close.
          throw (
            link.failure ??
            new RedisUnavailableError(`Redis at ${link.endpoint.address} is unavailable: ${error.message}`)
          );
        }
        if (!/^(MOVED|ASK) /.test(error.message) || redirects === MOST_REDIRECTS) throw link.explain(error);
        asking = error.message.startsWith("ASK");
        link = await topology.redirect(link, error.message);
      }
    }
  }

  close(): void {
    this.closed = true;
    if (this.open) this.drop(this.open.redis);
  }

  private to(link: Link): Dialled {
    if (this.open?.link === link && this.open.redis.status !== "end") return this.open;
    if (this.open) this.drop(this.open.redis);
    const redis = link.endpoint.dial();
    // Silence is all that a frozen node or a dead network shows. The allowance covers a blocking read.
    redis.options.socketTimeout = redis.options.connectTimeout = 2000 + 2 * this.topology.timeout;
    redis.on("error", () => undefined);
    const ready = redis.connect().catch((error: unknown) => {
      this.drop(redis);
      throw error;
    });
    return (this.open = { link, redis, ready });
  }

  private drop(redis: Redis): void {
    redis.disconnect();
    // ioredis 5 leaves this running, which would keep the process alive.
    clearTimeout(Reflect.get(redis, "socketTimeoutTimer") as NodeJS.Timeout | undefined);
    if (this.open?.redis === redis) this.open = undefined;
  }
}
