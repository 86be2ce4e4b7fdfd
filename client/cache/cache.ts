import { PENDING_DUTY } from "../../lua-src/definition/record";
import type { Cache, CacheStats } from "../api/cache";
import type {
  BatchLoader,
  DeleteOptions,
  Loader,
  Peeked,
  RowVersion,
  WarmProgress,
} from "../api/cache-options";
import type { WriteBehind } from "../api/write-behind";
import { clearKeepingVersions, resetFilters } from "../contracts";
import { invalid, InvalidArgumentError } from "../core/errors";
import {
  checkBoolean,
  checkFunction,
  checkOptions,
  keyList,
  parseShortDuration,
  versionText,
  type CacheKey,
} from "../core/input";
import { tagText, type AnyKey } from "../core/keys";
import { inParts } from "../core/life";
import type { ReadTrace } from "../core/tracing";
import { idOf, scoped, versionIn, type Handle } from "./handle";
import { readMany, readOne } from "./hit";
import { peek } from "./peek";
import { DELETES_AT_ONCE, type Delete } from "./pending-deletes";
import {
  inTransaction,
  policyOf,
  READ_OPTIONS,
  WRITE_OPTIONS,
  type CallOptions,
  type Policy,
} from "./policy";
import { accessTo, type CacheHost, type SharedCache } from "./shared";
import { refusedInTransaction, type HeldChanges } from "./transaction";
import { keepWarm, warm } from "./warm";

type AnyCache = Record<keyof Cache & string, unknown>;
type AnyLoader = Loader<unknown, AnyKey>;
type AnyBatchLoader = BatchLoader<unknown, AnyKey>;

/** What `bw.cache()` returns: each method checks its input, and hands it on. `Cache` has their types and meanings. */
export class CacheMethods implements AnyCache {
  readonly name: string;
  readonly #host: CacheHost;
  readonly #shared: SharedCache;
  readonly #handle: Handle;

  constructor(host: CacheHost, shared: SharedCache, handle: Handle) {
    this.name = shared.name;
    this.#host = host;
    this.#shared = shared;
    this.#handle = handle;
  }

  getOrSet(key: AnyKey, loader: AnyLoader, options?: CallOptions): Promise<unknown> {
    try {
      checkFunction(loader, "loader");
      const policy = this.#reading(options, "getOrSet");
      return this.#host.features.yieldPermit(this.#readOne("getOrSet", policy, key, loader));
    } catch (error) {
      // An async method would do this too, at the price of two more promises on every hit.
      return Promise.reject(error as Error);
    }
  }

  async getOrSetMany(keys: unknown, loader: AnyBatchLoader, options?: CallOptions): Promise<unknown[]> {
    checkFunction(loader, "loader");
    const policy = this.#reading(options, "getOrSetMany");
    return this.#host.features.yieldPermit(this.#readMany("getOrSetMany", policy, keys, loader));
  }

  async get(key: AnyKey): Promise<unknown> {
    return await this.#readOne("get", this.#reading(undefined, "get"), key, undefined);
  }

  getMany(keys: unknown): Promise<unknown[]> {
    return this.#readMany("getMany", this.#reading(undefined, "getMany"), keys, undefined);
  }

  peek(key: AnyKey): Promise<Peeked<unknown> | undefined> {
    return peek(this.#shared, this.#handle, this.#reading(undefined, "peek"), key);
  }

  set(key: AnyKey, value: unknown, options?: CallOptions): Promise<void> {
    return this.#change("set", key, async (held) => {
      await this.#prepareSet(held, this.#policy(options, WRITE_OPTIONS, "set"), key, value)();
    });
  }

  setMany(entries: unknown, options?: CallOptions): Promise<void> {
    return this.#change("setMany", undefined, (held) => {
      const policy = this.#policy(options, WRITE_OPTIONS, "setMany");
      const sets = pairsOf(entries).map(([key, value]) => this.#prepareSet(held, policy, key, value));
      return this.#each(sets, (set) => set());
    });
  }

  setIfNewer(key: AnyKey, value: unknown, version: RowVersion, options?: CallOptions): Promise<boolean> {
    return this.#change("setIfNewer", key, (held) => {
      if (held) throw refusedInTransaction("setIfNewer", "Use delete(key, { version }) there");
      const policy = this.#policy(options, WRITE_OPTIONS, "setIfNewer");
      return this.#shared.writes.prepareSet(
        this.#handle,
        policy,
        key,
        value,
        versionText(version, "version"),
      )();
    });
  }

  delete(key: AnyKey, options?: DeleteOptions): Promise<void> {
    return this.#change("delete", key, (held) => {
      checkOptions(options, ["version", "forgetVersion", "againAfter"], "delete");
      const version = options?.version === undefined ? undefined : versionText(options.version, "version");
      const forgets =
        options?.forgetVersion !== undefined && checkBoolean(options.forgetVersion, "forgetVersion");
      if (forgets && version !== undefined)
        throw new InvalidArgumentError("delete takes version or forgetVersion, not both");
      const item = { id: idOf(this.#handle, key), version, forgets: forgets || undefined };
      return (held ?? this.#shared.changes).delete(item, againAfterOf(options));
    });
  }

  deleteMany(keys: unknown, options?: DeleteOptions): Promise<void> {
    return this.#change("deleteMany", undefined, (held) => {
      checkOptions(options, ["againAfter"], "deleteMany");
      const againAfter = againAfterOf(options);
      const ids = keyList(keys).map((key) => idOf(this.#handle, key));
      return this.#each(ids, (id) => (held ?? this.#shared.changes).delete({ id }, againAfter));
    });
  }

  deleteByTag(tag: AnyKey): Promise<void> {
    return this.#change("deleteByTag", tag, async (held) => {
      await (held ?? this.#shared.changes).delete({ tag: tagText(tag) });
    });
  }

  clear(): Promise<void> {
    return this.#clear({ forgets: true });
  }

  [clearKeepingVersions](): Promise<void> {
    return this.#clear({});
  }

  [resetFilters](): Promise<unknown> {
    return Promise.all(this.#shared.definition.duties.filters.map((filter) => filter.reset()));
  }

  markStale(key: AnyKey): Promise<void> {
    return this.#change("markStale", key, async (held) => {
      const { changes, namespace } = this.#shared;
      const id = idOf(this.#handle, key);
      await (held?.delete({ id }) ?? changes.change({ id }, namespace.markStale, []));
    });
  }

  writeThrough(key: AnyKey, writer: AnyLoader, options?: CallOptions): Promise<unknown> {
    return this.#change("writeThrough", key, (held) => {
      checkFunction(writer, "writer");
      const policy = this.#policy(options, [...WRITE_OPTIONS, "loadTimeout"], "writeThrough");
      const { writes } = this.#shared;
      return held
        ? writes.writeInTransaction(held, this.#handle, policy, key, writer)
        : writes.writeThrough(this.#handle, policy, key, writer);
    });
  }

  writeBehind(options?: unknown): WriteBehind<unknown, CacheKey> {
    const { instance, features } = this.#host;
    instance.life.checkOpen();
    if (this.#handle.scope !== "")
      throw new InvalidArgumentError(
        "A scope has no write-behind. Put the scope in the key of the whole cache",
      );
    const writes = features.writeBehind(accessTo(this.#shared, this.#handle, this.#host), options);
    this.#shared.definition.declare(PENDING_DUTY);
    return writes;
  }

  warm(
    keys: Iterable<AnyKey> | AsyncIterable<AnyKey>,
    loader: AnyBatchLoader,
    options?: CallOptions,
  ): Promise<WarmProgress> {
    return this.#change("warm", undefined, (held) => {
      if (held) throw refusedInTransaction("warm", "Warm after it has ended");
      return warm(this.#shared, this.#handle, keys, loader, options);
    });
  }

  keepWarm(keys: Iterable<AnyKey>, loader: AnyBatchLoader, options?: CallOptions): () => void {
    if (this.#held()) throw refusedInTransaction("keepWarm", "Start it after it has ended");
    return keepWarm(this.#shared, this.#handle, keys, loader, options);
  }

  scope(id: unknown): CacheMethods {
    return new CacheMethods(this.#host, this.#shared, scoped(this.#handle, id));
  }

  stats(): CacheStats {
    return this.#shared.stats(this.#handle.gate);
  }

  #readOne(operation: string, policy: Policy, key: AnyKey, loader: AnyLoader | undefined): Promise<unknown> {
    const { tracer } = this.#host.instance.tracing;
    if (!tracer) return readOne(this.#shared, this.#handle, policy, key, loader);
    return tracer.read({ operation, cache: this.name, key }, (trace) =>
      readOne(this.#shared, this.#handle, { ...policy, trace }, key, loader),
    );
  }

  #readMany(operation: string, policy: Policy, keys: unknown, loader?: AnyBatchLoader): Promise<unknown[]> {
    const read = (trace?: ReadTrace): Promise<unknown[]> =>
      readMany(this.#shared, this.#handle, trace ? { ...policy, trace } : policy, keys, loader);
    return this.#host.instance.tracing.tracer?.read({ operation, cache: this.name }, read) ?? read();
  }

  #clear(everything: Delete): Promise<void> {
    return this.#change("clear", undefined, async (held) => {
      const { scope } = this.#handle;
      await (held ?? this.#shared.changes).delete(scope === "" ? everything : { tag: scope });
    });
  }

  /** `work` is given the caller's transaction, which holds changes until it ends. */
  #change<Result>(
    operation: string,
    key: AnyKey | undefined,
    work: (held: HeldChanges | undefined) => Promise<Result>,
  ): Promise<Result> {
    const { life, tracing } = this.#host.instance;
    try {
      const held = this.#held();
      if (!held) life.checkOpen();
      return tracing.around({ operation, cache: this.name, key }, () => work(held));
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  /** Throws at once on bad input. The result makes the change. */
  #prepareSet(
    held: HeldChanges | undefined,
    policy: Policy,
    key: AnyKey,
    value: unknown,
  ): () => Promise<unknown> {
    const handle = this.#handle;
    if (!held) return this.#shared.writes.prepareSet(handle, policy, key, value);
    const item = { id: idOf(handle, key), version: versionIn(handle, value) };
    return () => held.delete(item);
  }

  /** Every item is tried even after a failure, so that each one that fails is retried. */
  async #each<Item>(items: Item[], change: (item: Item) => Promise<unknown>): Promise<void> {
    const work = inParts(items, DELETES_AT_ONCE, change);
    // Counted as one call, or `close()` would cut in between two parts.
    this.#host.instance.life.calls.track(work);
    const failures = await work;
    if (failures.length > 0) throw failures[0];
  }

  #held(): HeldChanges | undefined {
    return this.#host.transactions.current?.changesTo(this.#shared.changes);
  }

  #reading(options: CallOptions | undefined, call: string): Policy {
    const policy = this.#policy(options, READ_OPTIONS, call);
    const held = this.#held();
    return held ? inTransaction(policy, held) : policy;
  }

  #policy(options: CallOptions | undefined, known: readonly string[], call: string): Policy {
    if (options === undefined) return this.#handle.policy;
    checkOptions(options, known, call);
    return policyOf(options, this.#handle.policy);
  }
}

function againAfterOf(options: DeleteOptions | undefined): number | undefined {
  return options?.againAfter === undefined ? undefined : parseShortDuration(options.againAfter, "againAfter");
}

function pairsOf(entries: unknown): [AnyKey, unknown][] {
  const expected = "a Map, or a list of [key, value] pairs";
  if (typeof entries !== "object" || entries === null || !(Symbol.iterator in entries))
    throw invalid("entries", expected, entries);
  return keyList(entries).map((pair: unknown) => {
    if (Array.isArray(pair) && pair.length === 2) return pair as [AnyKey, unknown];
    throw invalid("Each of the entries", "a [key, value] pair", pair);
  });
}
