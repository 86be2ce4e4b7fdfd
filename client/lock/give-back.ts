import { performance } from "node:perf_hooks";
import type { Timed } from "../core/sweeper";
import { RedisUnavailableError } from "../errors";
import type { Bid, Context } from "./context";

const RETRY_AFTER = 100;
const LONGEST_RETRYING = 60_000;
/** Past this many, the rest are left to expire. */
const MOST_RETRYING = 1000;

/** Releases whatever a bid has in Redis. It retries through an outage, or others would sit out the lease. */
export class GiveBack implements Timed {
  due = Infinity;
  place = -1;
  readonly key: string;
  readonly args: [owner: string];
  private giveUpAt: number | undefined;

  /** `onFirstTry` is told whether Redis denied that the lease was running. */
  constructor(
    private readonly context: Context,
    private readonly bid: Bid,
    private onFirstTry?: (denied: boolean) => void,
  ) {
    this.key = bid.redisKey;
    this.args = [bid.owner];
  }

  send(): void {
    this.context.core.life.begin();
    this.context.release.send(this);
  }

  onDue(): void {
    this.context.core.sweeper.remove(this);
    this.context.retrying--;
    this.send();
  }

  onReply(verdict: string): void {
    this.tried(verdict !== "released");
  }

  onError(error: Error): void {
    const { life, sweeper } = this.context.core;
    const now = performance.now();
    this.giveUpAt ??= now + Math.min(this.bid.ttl, LONGEST_RETRYING);
    const mayLand = error instanceof RedisUnavailableError && now < this.giveUpAt && !life.closing;
    if (mayLand && this.context.retrying < MOST_RETRYING) {
      this.context.retrying++;
      this.due = now + RETRY_AFTER;
      sweeper.add(this);
    }
    this.tried(false);
  }

  private tried(denied: boolean): void {
    this.onFirstTry?.(denied);
    this.onFirstTry = undefined;
    this.context.core.life.end();
  }
}
