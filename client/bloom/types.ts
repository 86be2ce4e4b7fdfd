import type { Duration } from "../input/duration";
import type { CacheKey } from "../input/key";

export interface BloomOptions {
  /** How many keys the filter is sized for. A change takes effect at the next rebuild. */
  capacity: number;
  /** The share of unknown keys that pass at `capacity`, from 1e-9 to 0.5. Default 0.001. */
  errorRate?: number;
  /** How long the filter is trusted, from the start of its rebuild. After that every key passes. Default 24 hours. */
  maxAge?: Duration;
}

export type BloomKeys = Iterable<CacheKey> | AsyncIterable<CacheKey>;

/** Every key that exists, or a function that fetches them once the rebuild is under way. */
export type BloomSource = BloomKeys | (() => BloomKeys | PromiseLike<BloomKeys>);

export interface RebuildProgress {
  /** How many keys have been read from the source. */
  keys: number;
}

export interface RebuildOptions {
  /** Called every 10,000 keys, and when the source ends. */
  onProgress?: (progress: RebuildProgress) => unknown;
  signal?: AbortSignal;
}

export interface BloomInfo {
  /** Whether every shard is built and trusted. The keys of any other shard all pass. */
  ready: boolean;
  shards: number;
  readyShards: number;
  rebuilding: boolean;
  /** The size of the ready shards' bits. */
  bytes: number;
  /** The share of those bits that are set. */
  fill: number;
  estimatedKeys: number;
  /** The share of unknown keys that pass now. */
  estimatedErrorRate: number;
  /** Milliseconds since the rebuild of the oldest ready shard began, if there is one. */
  age: number | undefined;
  /** Whether `estimatedKeys` is more than 5% over `capacity`. */
  overfull: boolean;
}

/** The set of keys that exist, in a few bits each. It lets some unknown keys pass, and never refuses a known one. */
export interface BloomFilter {
  readonly name: string;
  /** Call it after the row is committed. If it rejects for Redis's sake, the add is retried until it lands. */
  add(key: CacheKey): Promise<void>;
  addMany(keys: Iterable<CacheKey>): Promise<void>;
  /** `false`: the key does not exist. `true`: it may, or the filter is unbuilt, too old or out of reach. */
  has(key: CacheKey): Promise<boolean>;
  /** One answer for each key, in order. */
  hasMany(keys: Iterable<CacheKey>): Promise<boolean[]>;
  /** Replaces the contents, while the old ones go on serving. Keys added meanwhile are kept. */
  rebuild(source: BloomSource, options?: RebuildOptions): Promise<RebuildProgress>;
  info(): Promise<BloomInfo>;
}

/** What a cache needs of a filter. `id` is checked key text. */
export interface KeyFilter {
  /** Never rejects: trouble means "maybe". */
  mayHold(id: string): Promise<boolean>;
  /** If this rejects the add is retried, and meanwhile the key passes in this process. */
  remember(id: string): Promise<void>;
}
