import { performance } from "node:perf_hooks";
import type { Timed } from "../core/sweeper";
import type { Bid, Context } from "./context";
import { LockLostError } from "./errors";
import { GiveBack } from "./give-back";
import { Trust } from "./trust";

/** A long lease is renewed this often all the same, since that is how a holder learns of a lost key. */
const LONGEST_PAUSE = 1000;
const RETRY_AFTER = 50;
const NOT_IN_REDIS = "Redis no longer has its lease";
const IGNORE = (): void => undefined;

/** A granted lock, from the grant until it is released or lost. */
export class Lease implements Timed {
  due = Infinity;
  place = -1;
  seat = -1;
  /** Why the lock was taken away, if it was. */
  failure: Error | undefined;
  onFailure: ((failure: Error) => void) | undefined;
  private releasing: Promise<boolean> | undefined;
  private renewalError: unknown;

  constructor(
    private readonly context: Context,
    private readonly bid: Bid,
    readonly fence: number,
    private trust: Trust,
  ) {
    this.planRenewal();
    context.leases.add(this);
    context.core.sweeper.add(this);
  }

  /** Whether the lock is still held. It does not rely on a timer, which a stall would have delayed too. */
  check(): boolean {
    if (this.failure || this.releasing) return false;
    if (!this.trust.over) return true;
    const cause = this.renewalError;
    const reason = `it was not renewed within its ttl of ${this.bid.ttl} ms`;
    this.lose(cause instanceof Error ? `${reason} (${cause.message})` : reason, cause);
    return false;
  }

  onDue(): void {
    this.due = this.trust.until;
    if (this.check()) this.extend().catch(IGNORE);
  }

  async extend(): Promise<void> {
    const { key, redisKey, owner, ttl } = this.bid;
    if (this.check()) {
      const trust = new Trust(ttl);
      const verdict = await this.context.extend
        .call(redisKey, owner, this.fence, ttl)
        .catch((error: unknown) => {
          this.renewalError = error;
          this.due = Math.min(performance.now() + RETRY_AFTER, this.trust.until);
          throw error;
        });
      if (verdict === "extended") {
        this.trust = trust;
        this.renewalError = undefined;
        this.planRenewal();
      } else if (this.check()) this.lose(NOT_IN_REDIS);
    }
    if (!this.check()) throw this.failure ?? new LockLostError(key, this.fence, "it was released");
  }

  release(): Promise<boolean> {
    if (!this.check()) return this.releasing ?? Promise.resolve(false);
    this.stop();
    return (this.releasing = new Promise((resolve) => {
      new GiveBack(this.context, this.bid, (denied) => {
        if (denied) this.lose(NOT_IN_REDIS);
        resolve(!denied);
      }).send();
    }));
  }

  /** Tells the holder first, and only then lets the next one in. */
  revoke(failure: Error): void {
    if (this.failure) return;
    // Even a lost lease may still be in Redis, from a renewal whose reply came too late.
    const giveBack = this.releasing ? undefined : new GiveBack(this.context, this.bid);
    this.stop();
    this.failure = failure;
    this.onFailure?.(failure);
    giveBack?.send();
  }

  private lose(reason: string, cause?: unknown): void {
    const { fence, context } = this;
    const { key } = this.bid;
    const error = new LockLostError(key, fence, reason, cause === undefined ? {} : { cause });
    this.revoke(error);
    context.stats.lost++;
    context.core.events.emit("lockLost", { key, fence, error });
  }

  private planRenewal(): void {
    this.due = this.trust.from + Math.min(this.bid.ttl / 3, LONGEST_PAUSE);
  }

  private stop(): void {
    this.context.leases.delete(this);
    this.context.core.sweeper.remove(this);
  }
}
