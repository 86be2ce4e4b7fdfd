import type { Core } from "../core/core";
import { ClosedError } from "../errors";
import { keyText, type CacheKey } from "../input/key";
import { checkFunction } from "../input/options";
import { Attempt } from "./attempt";
import { Context, type LockStats } from "./context";
import { LockTimeoutError } from "./errors";
import type { Lease } from "./lease";
import { HeldLock, type Lock } from "./lock";
import { readTerms, type LockOptions, type Method } from "./options";

export type { Lock, LockOptions, LockStats };

/** Locks with one holder at a time, granted in order of arrival, each time with a higher fence. */
export class Locks {
  readonly stats: Readonly<LockStats>;
  private readonly context: Context;
  private readonly keyPrefix: string;

  constructor(core: Core) {
    const { leases, waiters, stats } = (this.context = new Context(core));
    this.stats = stats;
    this.keyPrefix = `${core.prefix}l:`;
    core.topology.on("replaced", () => {
      // The new primary may lack the latest grants and places, so find out now.
      for (const lease of leases.all()) lease.due = 0;
      waiters.onSubscribed();
    });
    core.life.onClosing(() => {
      for (const attempt of waiters.all()) attempt.abandon(new ClosedError());
      for (const lease of leases.all()) lease.revoke(new ClosedError());
    });
  }

  /** Waits for the lock. It renews itself until it is released. */
  lock(key: CacheKey, options?: LockOptions): Promise<Lock> {
    return this.take(key, options, "lock", hold);
  }

  /** Resolves to `undefined` when the lock is taken, at once unless `wait` is given. */
  tryLock(key: CacheKey, options?: LockOptions): Promise<Lock | undefined> {
    return this.take(key, options, "tryLock", hold);
  }

  /** Runs `fn` under the lock. If the lock was lost meanwhile, it rejects even though `fn` succeeded. */
  async withLock<Result>(
    key: CacheKey,
    fn: (lock: Lock) => Result | PromiseLike<Result>,
    options?: LockOptions,
  ): Promise<Result> {
    checkFunction(fn, "fn");
    const lease = await this.take(key, options, "withLock", (granted) => granted);
    let result: Result;
    try {
      result = await fn(hold(lease));
    } finally {
      await lease.release();
    }
    if (lease.failure) throw lease.failure;
    return result;
  }

  /** One promise and no `await`, since a free lock is a hot path. Only `tryLock` resolves to `undefined`. */
  private take<Held>(
    key: CacheKey,
    options: LockOptions | undefined,
    method: Method,
    wrap: (lease: Lease) => Held,
  ): Promise<Held> {
    return new Promise((resolve, reject) => {
      const text = keyText(key);
      const terms = readTerms(options, method);
      this.context.core.life.checkOpen();
      if (terms.signal?.aborted) throw terms.signal.reason;
      const settle = (lease: Lease | undefined): void => {
        if (lease) resolve(wrap(lease));
        else if (method === "tryLock") resolve(undefined as Held);
        else reject(new LockTimeoutError(text, terms.wait));
      };
      new Attempt(this.context, text, this.keyPrefix + text, terms, settle, reject).start();
    });
  }
}

function hold(lease: Lease): Lock {
  return new HeldLock(lease);
}
