// All that features know of each other. `breakwater.ts` hands each one the others' sides of these interfaces.
import type { AsyncResource } from "node:async_hooks";
import type { Entry } from "../lua-src/entry/record";
import type { CacheStats, Counters } from "./api/cache";
import type { Loader } from "./api/cache-options";
import type { OriginStats } from "./api/origin";
import type { WriteBehind, WriteBehindStats } from "./api/write-behind";
import type { PayloadCodec } from "./codec/payload";
import { invalid } from "./core/errors";
import type { CacheKey } from "./core/input";
import type { Instance } from "./instance";

/** One call of a loader, which may serve one key or a batch. Exactly one of the last two methods is called. */
export interface OriginTask {
  /** Names what is loaded, cache included, so that the breaker counts a key that keeps failing once. */
  readonly key?: string | undefined;
  /** The caller's, in which `start` is run. */
  readonly context: AsyncResource;
  /** Its caller is in a transaction, and so holds a connection and locks for which other loaders may be waiting. */
  readonly inTransaction: boolean;
  /** Calls the loader. It never throws. */
  start(): Promise<unknown>;
  onResult(result: unknown): void;
  /** The loader's error, or without `start` the reason why the task was refused. */
  onError(error: unknown): void;
}

export interface Ticket {
  /** The task timed out. If it is queued it never starts; if it runs, it keeps its permit for a while. */
  abandon(): void;
}

/** The way to an origin. The task may start, or be refused, before `enter` returns. */
export interface OriginGate {
  enter(task: OriginTask): Ticket;
  stats(): OriginStats;
}

/** What a cache needs of a filter. `id` is checked key text. */
export interface KeyFilter {
  readonly name: string;
  /** Never rejects: trouble means "maybe". */
  mayHold(id: string): Promise<boolean>;
  /** If this rejects the add is retried, and meanwhile the key passes in this process. */
  remember(id: string): Promise<void>;
  /** Lets every key pass until a rebuild that began after this time on Redis's clock. */
  distrust(listedSince: number): void;
  /** Resolves once every key passes, in every process, until the next rebuild. */
  reset(): Promise<unknown>;
  /** Whether a key that it has refused may be loaded all the same, to keep it honest. A yes is used up. */
  takeSpotCheck(): boolean;
  /** Adds a key whose row such a check has found. Resolves to whether it was still missing. Never rejects. */
  noteGap(id: string, cache: string): Promise<boolean>;
}

/** What a cache needs of write-behind: the changes that were accepted, but that the database does not have yet. */
export interface PendingChanges {
  /**
   * The payload of the key's change, in the reader's own schema and codec. If the reader cannot convert it, that
   * is a miss with no `patience`; otherwise it waits that long for another process to flush it, and then rejects.
   */
  find(id: string, reader: PayloadReader, patience: number): Promise<string | undefined>;
  has(id: string): Promise<boolean>;
  /** For a write straight to the database, which an update must not overlap. */
  bar(id: string): UpdateBar;
  /** Has this process flush now, if it flushes at all. */
  hurry(): void;
  stats(): Promise<WriteBehindStats>;
}

/** Keeps updates off one key, from the first call of `has` until `lift`. */
export interface UpdateBar {
  /** Whether the key has a pending change. */
  has(): Promise<boolean>;
  lift(): void;
}

/** Waits for a key's turn among all processes. It resolves to the way to end the turn, or to `undefined` after `wait`. */
export type TakeTurn = (key: string, wait: number) => Promise<(() => void) | undefined>;

/** A loader's call, within the limits of its cache's origin. */
export interface LoneLoad {
  readonly payload: Promise<string>;
  /** Tells the loader to stop, and says whether it was running. */
  abandon(reason: Error): boolean;
}

/** How one handle of a cache reads payloads. The object stands for that handle. */
export interface PayloadReader {
  /** Percent-encoded, as in the record. */
  readonly schema: string;
  readonly codec: PayloadCodec<unknown>;
}

/** What write-behind needs of one handle of a cache. */
export interface CacheAccess {
  readonly name: string;
  readonly reader: PayloadReader;
  readonly loadTimeout: number;
  /** Lets a loader that awaits `call` give up its permit meanwhile. */
  yieldPermit<Result>(call: Promise<Result>): Promise<Result>;
  /** Resolves once every process looks for pending changes. */
  inForce(): Promise<void>;
  /** Reads the database, in the caller's context, and stores nothing. */
  load(key: CacheKey, loader: Loader<unknown, CacheKey>): LoneLoad;
  /** Throws if any of the cache's callbacks refuses the key or the value. */
  payloadOf(key: CacheKey, value: unknown): string;
  /** Waits for `inForce`, and marks the entry. Once `queue` has resolved, the entry gets `payload`: empty deletes it. */
  writeThrough(key: CacheKey, payload: string, queue: () => Promise<void>): Promise<void>;
  /** The key's entry, and the time before which its node's records came from a snapshot. */
  stored(id: string): Promise<{ entry: Entry | undefined; notBefore: number }>;
  addToFilters(id: string): Promise<unknown> | undefined;
  delete(id: string): Promise<unknown>;
}

/** What monitoring sees of a cache. */
export interface CacheView {
  readonly name: string;
  readonly counters: Readonly<Counters>;
  readonly hasMemory: boolean;
  readonly hasCopies: boolean;
  /** Whether a load is under way. */
  readonly loading: boolean;
  /** The ceiling that the cache has for want of an `origin`, if it uses that. */
  readonly ownCeiling: OriginStats | undefined;
  readonly pendingChanges: PendingChanges | undefined;
  /** For each key whose loader has neither returned nor timed out, when it was called. Monotonic, in no order. */
  loaderStarts(): number[];
  stats(): CacheStats;
}

/** Picks some reads to stand for all. Each read lowers `countdown`, and the one that reaches 0 calls `draw`. */
export interface ReadSampler {
  countdown: number;
  /** Restarts the countdown, and returns the number of reads that this one stands for. */
  draw(): number;
  /** Names a drawn read's key. A refused key is never named. */
  note(id: string, weight: number): void;
}

/** What a cache is handed of the other features. Each is loaded when it is first asked for. */
export interface CacheFeatures {
  /** The gate behind a cache's `origin` option. */
  gateOf(origin: unknown): OriginGate;
  /** A ceiling for a cache without one. */
  localGate(cache: string): OriginGate;
  /** Lets a loader that awaits `call` give up its permit meanwhile. */
  readonly yieldPermit: <Result>(call: Promise<Result>) => Promise<Result>;
  /** The filter behind a cache's `bloom` option. */
  filterOf(bloom: unknown): KeyFilter;
  /** A filter that another process has declared, to add keys to. */
  filterNamed(name: string): KeyFilter;
  writeBehind(cache: CacheAccess, options: unknown): WriteBehind<unknown, CacheKey>;
  pendingChanges(cache: string): PendingChanges;
  /** `undefined` while monitoring is off. */
  watch(cache: CacheView): ReadSampler | undefined;
}

/** A method of every cache: a `clear()` after which the database is still the same one, so its versions stand. */
export const clearKeepingVersions = Symbol("clearKeepingVersions");
/** Likewise: for when rows were inserted whose keys are not known. Call it after a change, which reads the duties. */
export const resetFilters = Symbol("resetFilters");

/** What the package's other entry points need of a `Breakwater`, and its users do not. */
export interface Internals {
  readonly instance: Instance;
  readonly caches: () => CacheView[];
}

export const internals = new WeakMap<object, Internals>();

export function internalsOf(bw: unknown): Internals {
  const found = internals.get(bw as object);
  if (!found) throw invalid("bw", "the result of createBreakwater(...)", bw);
  return found;
}
