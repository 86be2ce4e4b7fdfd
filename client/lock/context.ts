import { LRUCache } from "lru-cache";
import type { Core } from "../core/core";
import { lock } from "../scripts/generated/lock";
import type { Operation } from "../scripts/operation";
import type { Argument } from "../scripts/script";
import type { Lease } from "./lease";
import type { Terms } from "./options";
import { Roster } from "./roster";
import { Waiters } from "./waiters";

type OperationOf<S extends { signature?: (...args: never) => unknown }> = Operation<
  Extract<Parameters<NonNullable<S["signature"]>>[0], Argument[]>,
  ReturnType<NonNullable<S["signature"]>>
>;

export type Acquire = OperationOf<typeof lock.acquire>;

/** Counts since the instance was made. */
export interface LockStats {
  acquired: number;
  /** Grants that had to wait, and the milliseconds that they waited in all. */
  waited: number;
  waitMs: number;
  /** Waits that ran out. A refusal with `wait: 0` is not one. */
  timedOut: number;
  lost: number;
}

/** One attempt's identity, which its lease inherits. */
export interface Bid {
  readonly key: string;
  readonly redisKey: string;
  readonly owner: string;
  readonly ttl: number;
}

/** What the attempts and leases of one instance share. */
export class Context {
  readonly stats: LockStats = { acquired: 0, waited: 0, waitMs: 0, timedOut: 0, lost: 0 };
  readonly leases = new Roster<Lease>();
  /** Releases that failed and will be sent again. */
  retrying = 0;
  readonly waiters: Waiters;
  readonly extend: OperationOf<typeof lock.extend>;
  readonly release: OperationOf<typeof lock.release>;
  private readonly channel: string;
  /** By ttl, which is negated for attempts that do not queue. */
  private readonly acquires = new LRUCache<number, Acquire>({ max: 64 });

  constructor(readonly core: Core) {
    const { runner } = core;
    const channel = (this.channel = `${core.prefix}locks`);
    this.waiters = new Waiters(core.messages, channel);
    this.extend = runner.prepare(lock.extend, undefined);
    this.release = runner.prepare(lock.release, { channel });
  }

  /** Attempts on equal terms share an operation, and so a command. */
  acquire({ ttl, wait }: Terms): Acquire {
    const queue = wait > 0;
    const id = queue ? ttl : -ttl;
    let operation = this.acquires.get(id);
    if (!operation) {
      operation = this.core.runner.prepare(lock.acquire, { ttl, queue, channel: this.channel });
      this.acquires.set(id, operation);
    }
    return operation;
  }
}
