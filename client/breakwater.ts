import { Filters, type BloomFilter, type BloomOptions } from "./bloom/filters";
import type { Cache } from "./cache/cache";
import { Caches } from "./cache/caches";
import type { CacheOptions } from "./cache/options";
import { Core, type CoreOptions } from "./core/core";
import type { BreakwaterEvents, EventName } from "./core/events";
import { Reporter } from "./fleet/reporter";
import type { CacheKey } from "./input/key";
import { checkBoolean, checkOptions } from "./input/options";
import { internals } from "./internals";
import { Locks, type Lock, type LockOptions } from "./lock/locks";
import { Origins, type Origin, type OriginOptions } from "./origin/origins";
import { typedCalls, type Scripts } from "./scripts/typed-calls";
import { instanceStats, type BreakwaterStats } from "./stats";

export interface BreakwaterOptions extends CoreOptions {
  /** Reports counts and the most-read keys to Redis, for `breakwater top` and `hotkeys`. Default `true`. */
  monitoring?: boolean;
}

export interface Breakwater {
  /** Each script, typed from its source. The prefix is added to keys and channels. */
  readonly scripts: Scripts;
  cache<V = unknown, K extends CacheKey = CacheKey>(
    name: string,
    options: CacheOptions<V, K> & Partial<Record<"bloom" | "validKey" | "fallback", undefined>>,
  ): Cache<V, K, never>;
  cache<V = unknown, K extends CacheKey = CacheKey>(name: string, options: CacheOptions<V, K>): Cache<V, K>;
  /** Waits its turn for a lock, which then renews itself until it is released. */
  lock(key: CacheKey, options?: LockOptions): Promise<Lock>;
  /** The lock, or `undefined` if it is held. */
  tryLock(key: CacheKey, options?: LockOptions): Promise<Lock | undefined>;
  /** Runs `fn` under a lock, and releases it. */
  withLock<Result>(
    key: CacheKey,
    fn: (lock: Lock) => Result | PromiseLike<Result>,
    options?: LockOptions,
  ): Promise<Result>;
  /** Limits for one database, shared by all processes and caches. */
  origin(name: string, options?: OriginOptions): Origin;
  bloom(name: string, options: BloomOptions): BloomFilter;
  /** This process's counts for every cache and origin, and for locks. */
  stats(): BreakwaterStats;
  /** Returns a function that removes the listener. */
  on<Name extends EventName>(event: Name, listener: (event: BreakwaterEvents[Name]) => unknown): () => void;
  /** Resolves when Redis answers, and rejects with the cause if it does not. Calls need not wait for it. */
  ready(): Promise<void>;
  /** Resolves when no background work is left: refreshes, retried and delayed deletes. */
  idle(): Promise<void>;
  /** Lets work finish for a moment, then disconnects. Rejects if deletes stay undelivered. */
  close(): Promise<void>;
}

export function createBreakwater(options: BreakwaterOptions): Breakwater {
  checkOptions(options, ["redis", "prefix", "redisTimeout", "monitoring"], "createBreakwater");
  const { monitoring = true, ...rest } = { ...options };
  checkBoolean(monitoring, "monitoring");
  const core = new Core(rest);
  const caches = new Caches(core, monitoring ? new Reporter(core) : undefined);
  const locks = new Locks(core);
  const origins = new Origins(core);
  const filters = new Filters(core);
  let closed: Promise<void> | undefined;
  const parts = { core, caches, locks, origins };
  const bw: Breakwater = {
    scripts: typedCalls(core),
    cache: caches.cache.bind(caches),
    lock: locks.lock.bind(locks),
    tryLock: locks.tryLock.bind(locks),
    withLock: locks.withLock.bind(locks),
    origin: origins.origin.bind(origins),
    bloom: filters.bloom.bind(filters),
    stats: () => instanceStats(parts),
    on: core.events.on.bind(core.events),
    ready: core.ready.bind(core),
    idle: core.life.idle.bind(core.life),
    close: () => (closed ??= core.close()),
  };
  internals.set(bw, parts);
  return bw;
}
