import type { Options as BehindOptions } from "../behind/options";
import type { WriteBehind, WriteBehindOptions } from "../behind/types";
import { writeBehind } from "../behind/write-behind";
import { keyText, type CacheKey } from "../input/key";
import { checkFunction, checkOptions } from "../input/options";
import { versionText } from "../input/version";
import { yieldPermit } from "../origin/nesting";
import type { Config } from "./config";
import type { BatchLoader, DeleteOptions, Loader, ReadOptions, RowVersion, WriteOptions } from "./options";
import { policyOf, READ_OPTIONS, WRITE_OPTIONS, type Options, type Policy } from "./policy";
import { keyList, Reader } from "./read/reader";
import { statsOf, type CacheStats } from "./stats";
import { tagText } from "./tags";
import { keepWarm, warm, type KeepWarmOptions, type WarmOptions, type WarmProgress } from "./warm";
import { againAfterOf } from "./write/again";
import { setEntry } from "./write/set";
import { writeThrough } from "./write/write-through";
import type { Duration } from "../input/duration";

type Maybe<V> = V | null | undefined;
/** The value, or the loader's own way of saying "not found". A cache without a value type takes the loader's. */
type Answer<V, Result> = unknown extends V ? Result : V | Extract<Result, null | undefined>;
type WithFallback<V, K, Fallback> = Omit<ReadOptions<V, K>, "fallback"> & {
  /** Answers when nothing else can. Its value is never stored. */
  fallback?: (context: { key: K; error: unknown }) => Fallback | PromiseLike<Fallback>;
};

const DELETES_AT_ONCE = 4096;

/**
 * A named set of entries, with values of type `V` under keys of type `K`. `Refused` is what a read may give
 * without asking the loader: `undefined` with `bloom`, `validKey` or `fallback`, and otherwise nothing.
 */
export class Cache<V = unknown, K extends CacheKey = CacheKey, Refused = undefined> {
  readonly name: string;
  readonly #config: Config;
  readonly #reader: Reader;

  /** @internal */
  constructor(config: Config) {
    this.name = config.space.name;
    this.#config = config;
    this.#reader = new Reader(config);
  }

  /** The cached value, or else the loader's. However many callers miss, in any process, one loads. */
  getOrSet<Result extends Maybe<V>, Fallback extends Maybe<V> = never>(
    key: K,
    loader: Loader<Result, K>,
    options?: WithFallback<V, K, Fallback>,
  ): Promise<Answer<V, Result | Fallback> | Refused> {
    try {
      checkFunction(loader, "loader");
      const policy = this.#policy(options, READ_OPTIONS, "getOrSet");
      return yieldPermit(
        this.#reader.one(key, loader as Loader<unknown, CacheKey>, policy),
      ) as Promise<never>;
    } catch (error) {
      // An async method would do this too, at the price of two more promises on every hit.
      return Promise.reject(error as Error);
    }
  }

  /** Like `getOrSet` for many keys, with one loader call for those that this caller must load. */
  async getOrSetMany<Result extends Maybe<V>>(
    keys: Iterable<K>,
    loader: BatchLoader<Result, K>,
    options?: ReadOptions<V, K>,
  ): Promise<(Answer<V, Result> | undefined)[]> {
    checkFunction(loader, "loader");
    const policy = this.#policy(options, READ_OPTIONS, "getOrSetMany");
    return yieldPermit(this.#reader.many(keys, loader as BatchLoader<unknown, CacheKey>, policy)) as Promise<
      undefined[]
    >;
  }

  /** The fresh value, or `undefined`. It never loads or waits, and rejects if Redis does not answer. */
  async get(key: K): Promise<V | undefined> {
    return (await this.#reader.one(key, undefined, this.#config.policy)) as V | undefined;
  }

  async getMany(keys: Iterable<K>): Promise<(V | undefined)[]> {
    return (await this.#reader.many(keys, undefined, this.#config.policy)) as (V | undefined)[];
  }

  /** Stores a value and voids any load under way. With `versionOf`, only a newer value is stored. */
  async set(key: K, value: Maybe<V>, options?: WriteOptions<V, K>): Promise<void> {
    await setEntry(this.#open(), this.#policy(options, WRITE_OPTIONS, "set"), key, value, undefined);
  }

  /** Stores a value only if `version` is above the highest seen, and resolves to whether it did. */
  async setIfNewer(
    key: K,
    value: Maybe<V>,
    version: RowVersion,
    options?: WriteOptions<V, K>,
  ): Promise<boolean> {
    const policy = this.#policy(options, WRITE_OPTIONS, "setIfNewer");
    return await setEntry(this.#open(), policy, key, value, versionText(version, "version"));
  }

  /** Once this resolves the old value is never served again, not even as stale. */
  async delete(key: K, options?: DeleteOptions): Promise<void> {
    checkOptions(options, ["version", "againAfter"], "delete");
    const version = options?.version === undefined ? undefined : versionText(options.version, "version");
    const again = options?.againAfter === undefined ? undefined : againAfterOf(options.againAfter);
    await this.#open().space.changes.delete(key, keyText(key), version, again);
  }

  async deleteMany(keys: Iterable<K>, options?: Pick<DeleteOptions, "againAfter">): Promise<void> {
    checkOptions(options, ["againAfter"], "deleteMany");
    const again = options?.againAfter === undefined ? undefined : againAfterOf(options.againAfter);
    const { changes, core } = this.#open().space;
    const list = keyList(keys).map((key) => [key, keyText(key)] as const);
    const failures: unknown[] = [];
    // Counted as one call, or `close()` would cut in between two parts.
    core.life.calls.begin();
    // Every key is tried even after a failure, so that each one that fails is retried.
    for (let from = 0; from < list.length; from += DELETES_AT_ONCE) {
      const part = list.slice(from, from + DELETES_AT_ONCE);
      const results = await Promise.allSettled(
        part.map(async ([key, id]) => changes.delete(key, id, undefined, again)),
      );
      for (const result of results) if (result.status === "rejected") failures.push(result.reason);
    }
    core.life.calls.end();
    if (failures.length > 0) throw failures[0];
  }

  /** Deletes every entry that carries the tag, with one write. */
  async deleteByTag(tag: CacheKey): Promise<void> {
    await this.#open().space.changes.deleteWide({ tag: tagText(tag) });
  }

  /** Deletes every entry. It scans Redis, so its time grows with the number of keys there. */
  async clear(): Promise<void> {
    await this.#open().space.changes.deleteWide({});
  }

  /** Ends the value's freshness now and voids a refresh under way. The stale windows still apply. */
  async markStale(key: K): Promise<void> {
    const { changes } = this.#open().space;
    await changes.apply({ key, id: keyText(key), send: (entryKey) => changes.markStale.callAt(entryKey) });
  }

  /** `writer` commits to the database and returns the new value, which is cached; `undefined` deletes. */
  async writeThrough<Result extends Maybe<V>>(
    key: K,
    writer: Loader<Result, K>,
    options?: WriteOptions<V, K> & { loadTimeout?: Duration },
  ): Promise<Result> {
    checkFunction(writer, "writer");
    const policy = this.#policy(options, [...WRITE_OPTIONS, "loadTimeout"], "writeThrough");
    return (await writeThrough(this.#open(), policy, key, writer as Loader<unknown, CacheKey>)) as Result;
  }

  /** Queues changes in Redis, to reach the database in batches. Call it in every process that reads the cache. */
  writeBehind(options?: WriteBehindOptions<V, K>): WriteBehind<V, K> {
    return writeBehind(this.#open(), options as BehindOptions) as WriteBehind<V, K>;
  }

  /** Loads the keys that are missing or due, in batches and within the origin's limits. */
  warm(
    keys: Iterable<K> | AsyncIterable<K>,
    loader: BatchLoader<Maybe<V>, K>,
    options?: WarmOptions<V, K>,
  ): Promise<WarmProgress> {
    return warm(this.#config, keys, loader as BatchLoader<unknown, CacheKey>, options as Options);
  }

  /** Refreshes the keys before they expire, once for the whole fleet. Returns a function that stops it. */
  keepWarm(keys: Iterable<K>, loader: BatchLoader<Maybe<V>, K>, options?: KeepWarmOptions<V, K>): () => void {
    return keepWarm(this.#config, keys, loader as BatchLoader<unknown, CacheKey>, options as Options);
  }

  /** This process's counts for the cache's name. */
  stats(): CacheStats {
    return statsOf(this.#config.space, this.#config.gate);
  }

  #open(): Config {
    this.#config.space.core.life.checkOpen();
    return this.#config;
  }

  #policy(options: object | undefined, known: readonly string[], call: string): Policy {
    if (options === undefined) return this.#config.policy;
    checkOptions(options, known, call);
    return policyOf(options, this.#config.policy);
  }
}
