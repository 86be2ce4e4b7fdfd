import { performance } from "node:perf_hooks";
import type { Timed } from "../core/sweeper";
import { newToken } from "../core/token";
import { RedisUnavailableError } from "../errors";
import type { Acquire, Bid, Context } from "./context";
import { LockQueueFullError, LockUnreadableError } from "./errors";
import { GiveBack } from "./give-back";
import { Lease } from "./lease";
import type { Terms } from "./options";
import { Trust } from "./trust";

type Reply = Awaited<ReturnType<Acquire["call"]>>;

const RETRY_AFTER = 50;
const MOST_LATE_GRANTS = 3;

/** One call's way to a lock. It has at most one command in flight, so giving up cannot overtake asking. */
export class Attempt implements Bid, Timed {
  due = Infinity;
  place = -1;
  seat = -1;
  readonly owner = newToken();
  readonly ttl: number;
  /** The time of arrival, once queued. */
  ticket: number | undefined;
  asking = false;
  private trust: Trust;
  private readonly startedAt: number;
  private readonly deadline: number;
  private woken = false;
  private ended = false;
  private lateGrants = 0;
  /** Why the latest command failed, if it did. */
  private outage: Error | undefined;

  /** `resolve` gets `undefined` when others held the lock throughout. */
  constructor(
    private readonly context: Context,
    readonly key: string,
    readonly redisKey: string,
    readonly terms: Terms,
    private readonly resolve: (lease: Lease | undefined) => void,
    private readonly reject: (error: unknown) => void,
  ) {
    this.ttl = terms.ttl;
    this.trust = new Trust(terms.ttl);
    this.startedAt = this.trust.from;
    this.deadline = this.startedAt + terms.wait;
  }

  start(): void {
    this.context.waiters.add(this);
    this.send();
  }

  /** Asks now, or after the reply under way, which may predate the reason for asking. */
  wake(): void {
    this.woken = this.asking;
    if (this.asking || this.ended) return;
    this.due = this.deadline;
    this.trust = new Trust(this.ttl);
    this.send();
  }

  askAgainIn(pause: number): void {
    // A retry after an outage is never put off.
    if (!this.outage) this.due = Math.min(performance.now() + pause, this.deadline);
  }

  onDue(now: number): void {
    if (now < this.deadline) {
      this.due = this.deadline;
      if (!this.asking) this.wake();
    } else if (this.outage) this.abandon(this.outage);
    else {
      this.context.stats.timedOut++;
      this.giveUp();
      this.resolve(undefined);
    }
  }

  abandon(error: unknown): void {
    this.giveUp();
    this.reject(error);
  }

  private send(): void {
    this.asking = true;
    this.context.acquire(this.terms).send({
      key: this.redisKey,
      args: [this.owner, this.ticket],
      onReply: (reply) => {
        if (this.answered()) this.onReply(reply);
      },
      onError: (error) => {
        if (this.answered()) this.onError(error);
      },
    });
  }

  /** Whether the caller still wants the answer. If not, a grant or place that raced its leaving is given back. */
  private answered(): boolean {
    this.asking = false;
    if (!this.ended) return true;
    new GiveBack(this.context, this).send();
    this.context.core.life.end();
    return false;
  }

  private onReply(reply: Reply): void {
    if (reply[0] === "acquired") this.onGrant(reply[1]);
    else if (reply.length === 3) this.onQueued(reply[0] === "joined", reply[1], reply[2]);
    else {
      this.end();
      if (reply[0] === "busy") this.resolve(undefined);
      else if (reply[0] === "full") this.reject(new LockQueueFullError(this.key));
      else this.reject(new LockUnreadableError(this.key, this.redisKey));
    }
  }

  private onGrant(fence: number): void {
    const { stats } = this.context;
    if (!this.trust.over) {
      this.end();
      stats.acquired++;
      if (this.ticket !== undefined || this.outage) {
        stats.waited++;
        stats.waitMs += performance.now() - this.startedAt;
      }
      this.resolve(new Lease(this.context, this, fence, this.trust));
    } else if (++this.lateGrants < MOST_LATE_GRANTS) this.wake();
    else
      this.abandon(
        new RedisUnavailableError(`Redis answers too slowly for a lock with a ttl of ${this.ttl} ms`),
      );
  }

  private onQueued(joined: boolean, ticket: number, pause: number): void {
    const { waiters, core } = this.context;
    const wasDropped = joined && this.ticket !== undefined;
    this.ticket = ticket;
    this.outage = undefined;
    this.askAgainIn(waiters.queued(this, wasDropped) ? pause : Infinity);
    core.sweeper.add(this);
    if (this.woken) this.wake();
  }

  private onError(error: Error): void {
    const now = performance.now();
    if (error instanceof RedisUnavailableError && now < this.deadline) {
      this.outage = error;
      this.due = Math.min(now + RETRY_AFTER, this.deadline);
      this.context.core.sweeper.add(this);
    } else this.abandon(error);
  }

  private giveUp(): void {
    if (this.ended) return;
    this.end();
    if (this.asking) this.context.core.life.begin();
    else new GiveBack(this.context, this).send();
  }

  private end(): void {
    this.ended = true;
    this.context.waiters.remove(this);
    this.context.core.sweeper.remove(this);
  }
}
