import { LRUCache } from "lru-cache";
import { lockChannel } from "../../lua-src/runtime/names";
import type { LockStats } from "../api/lock";
import { RedisUnavailableError } from "../core/errors";
import { RetryQueue } from "../core/retry-queue";
import { monotonic } from "../core/time";
import type { Instance } from "../instance";
import { lock } from "../scripts/generated/lock";
import type { ReplyOf } from "../scripts/script";
import type { OperationOf } from "../transport/operation";

/** One call's identity as it asks for a lock, which it keeps as the holder. */
export interface Bid {
  readonly key: string;
  readonly redisKey: string;
  readonly owner: string;
  readonly ttl: number;
}

export type AcquireReply = ReplyOf<typeof lock.acquire>;

const LONGEST_RETRYING = 60_000;
/** Past this many, the rest are left to expire. */
const MOST_RETRYING = 1000;

/** The lock scripts, and the counts of what came of them. */
export class LockCommands {
  readonly stats: LockStats = { acquired: 0, waited: 0, waitMs: 0, timedOut: 0, lost: 0 };
  readonly channel: string;
  readonly extend;
  readonly reset;
  private readonly release;
  private readonly retries: RetryQueue<{ bid: Bid; giveUpAt: number }>;
  /** By ttl, which is negated for attempts that do not queue. */
  private readonly acquires = new LRUCache<number, OperationOf<typeof lock.acquire>>({ max: 64 });

  /** Locks that are `turns` keep other features' work in order. Losing one does no harm, and users see none of them. */
  constructor(
    readonly instance: Instance,
    readonly turns = false,
  ) {
    const { transport, prefix, life } = instance;
    const channel = (this.channel = lockChannel(prefix));
    this.extend = transport.prepare(lock.extend, undefined);
    this.reset = transport.prepare(lock.reset, {});
    this.release = transport.prepare(lock.release, { channel });
    this.retries = new RetryQueue(instance, ({ bid, giveUpAt }) =>
      this.release.call(bid.redisKey, bid.owner).catch((error: unknown) => {
        if (error instanceof RedisUnavailableError && monotonic() < giveUpAt && !life.closing) throw error;
      }),
    );
  }

  /** Attempts on equal terms share an operation, and so a command. */
  acquire(ttl: number, queue: boolean): OperationOf<typeof lock.acquire> {
    const id = queue ? ttl : -ttl;
    let operation = this.acquires.get(id);
    if (!operation) {
      operation = this.instance.transport.prepare(lock.acquire, { ttl, queue, channel: this.channel });
      this.acquires.set(id, operation);
    }
    return operation;
  }

  /**
   * Releases whatever a bid has in Redis. It retries through an outage, or others would sit out the lease.
   * `onFirstTry` is told whether Redis denied that the lease was running.
   */
  giveBack(bid: Bid, onFirstTry?: (denied: boolean) => void): void {
    const { life } = this.instance;
    life.begin();
    this.release.send({
      key: bid.redisKey,
      args: [bid.owner],
      onReply(verdict) {
        onFirstTry?.(verdict !== "released");
        life.end();
      },
      onError: (error) => {
        if (error instanceof RedisUnavailableError && !life.closing && this.retries.size < MOST_RETRYING) {
          this.retries.add(bid.owner, { bid, giveUpAt: monotonic() + Math.min(bid.ttl, LONGEST_RETRYING) });
        }
        onFirstTry?.(false);
        life.end();
      },
    });
  }
}
