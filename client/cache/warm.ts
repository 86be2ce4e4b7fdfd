import { setTimeout as sleep } from "node:timers/promises";
import { parseDuration, type Duration } from "../input/duration";
import { invalid } from "../input/invalid";
import { keyText, type CacheKey } from "../input/key";
import { checkFunction, checkInteger, checkOptions } from "../input/options";
import { observe } from "../core/events";
import type { Config } from "./config";
import type { BatchLoader, LoadOptions } from "./options";
import { LOAD_OPTIONS, policyOf, type Policy } from "./policy";
import { keyList, Reader } from "./read/reader";

export interface WarmProgress {
  /** Keys dealt with so far. */
  done: number;
  /** How many of those were given to the loader. The rest were cached, or loaded by another process. */
  loaded: number;
}

export interface WarmOptions<V, K> extends Omit<LoadOptions<V, K>, "fallback" | "softTimeout"> {
  /** Batches under way at once, within the origin's limits. Default 4. */
  concurrency?: number;
  onProgress?: (progress: WarmProgress) => void;
  signal?: AbortSignal;
}

export interface KeepWarmOptions<V, K> extends Omit<WarmOptions<V, K>, "onProgress"> {
  /** How often the keys are looked at. Default: a tenth of `ttl`, or a second if that is a function. */
  every?: Duration;
}

type Keys = Iterable<CacheKey> | AsyncIterable<CacheKey>;
type Rows = BatchLoader<unknown, CacheKey>;

const COMMON = [
  ...LOAD_OPTIONS.filter((name) => name !== "fallback" && name !== "softTimeout"),
  "concurrency",
  "signal",
];
const REFRESH_AHEAD = 0.7;
const LONGEST_PAUSE = 3_600_000;

/** Reads the home entries themselves: memory or a copy could hide that one is missing or due. */
class Warmer {
  readonly policy: Policy;
  private readonly reader: Reader;
  private readonly concurrency: number;

  constructor(
    config: Config,
    private readonly loader: Rows,
    options: WarmOptions<unknown, CacheKey>,
  ) {
    checkFunction(loader, "loader");
    this.reader = new Reader({ ...config, memory: undefined, copies: undefined });
    this.policy = {
      ...policyOf(options, config.policy),
      fallback: undefined,
      softTimeout: Infinity,
      warming: true,
    };
    this.concurrency = checkInteger(options.concurrency ?? 4, "concurrency", 1, 1000);
  }

  async run(keys: Keys, onBatch: (batch: CacheKey[], read: Promise<number>) => Promise<void>): Promise<void> {
    const batches = inBatches(keys, this.policy.maxBatchSize);
    // The workers pull from one generator, so a failure that ends it stops them all.
    const work = async (): Promise<void> => {
      for await (const batch of batches) await onBatch(batch, this.read(batch));
    };
    const results = await Promise.allSettled(Array.from({ length: this.concurrency }, work));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  private async read(batch: CacheKey[]): Promise<number> {
    let loaded = 0;
    const counting: Rows = (context) => {
      loaded += context.keys.length;
      return this.loader(context);
    };
    await this.reader.many(batch, counting, this.policy);
    return loaded;
  }
}

async function* inBatches(keys: Keys, size: number): AsyncGenerator<CacheKey[]> {
  if (typeof keys !== "object") throw invalid("keys", "an iterable or async iterable of keys", keys);
  let batch: CacheKey[] = [];
  for await (const key of keys) {
    if (batch.push(key) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

export async function warm(
  config: Config,
  keys: Keys,
  loader: Rows,
  options: WarmOptions<unknown, CacheKey> = {},
): Promise<WarmProgress> {
  checkOptions(options, [...COMMON, "onProgress"], "warm");
  const { onProgress } = options;
  if (onProgress !== undefined) checkFunction(onProgress, "onProgress");
  const progress = { done: 0, loaded: 0 };
  await new Warmer(config, loader, options).run(keys, async (batch, read) => {
    const loaded = await read;
    // Reads go on without Redis, but then nothing is stored and the rest would be loaded in vain.
    for (const { failure } of config.space.core.topology.primaries) if (failure) throw failure;
    progress.loaded += loaded;
    progress.done += batch.length;
    if (onProgress) observe(onProgress, { ...progress });
  });
  return progress;
}

/** Every process may run this: the entries' leases leave each refresh to one of them. */
export function keepWarm(
  config: Config,
  keys: Iterable<CacheKey>,
  loader: Rows,
  options: KeepWarmOptions<unknown, CacheKey> = {},
): () => void {
  checkOptions(options, [...COMMON, "every"], "keepWarm");
  const { core, name, counters } = config.space;
  core.life.checkOpen();
  const list = keyList(keys);
  for (const key of list) keyText(key);
  const warmer = new Warmer(config, loader, { refreshAhead: REFRESH_AHEAD, ...options });
  const { ttl, jitter, signal } = warmer.policy;
  const usual = typeof ttl === "number" ? (ttl * (1 - jitter)) / 10 : 1000;
  const every = Math.min(
    options.every === undefined ? Math.max(usual, 10) : parseDuration(options.every, "every"),
    LONGEST_PAUSE,
  );
  const stopper = new AbortController();
  const stopped = (): boolean => stopper.signal.aborted || signal?.aborted === true;
  const stop = (): void => {
    stopper.abort();
    forget();
  };
  const forget = core.life.onClosing(stop);

  function* untilStopped(): Generator<CacheKey> {
    for (const key of list) if (!stopped()) yield key;
  }

  const report = async (batch: CacheKey[], read: Promise<unknown>): Promise<void> => {
    try {
      await read;
    } catch (error) {
      if (stopped()) return;
      counters.refreshFailures++;
      core.events.emit("refreshFailed", { cache: name, key: keyText(batch[0]), error });
    }
  };

  void (async (): Promise<void> => {
    while (!stopped()) {
      // With Redis down nothing could be stored, so every round would load every key for nothing.
      const round = core.ready().then(() => warmer.run(untilStopped(), report));
      core.life.track(round);
      await report([...list.slice(0, 1), "*"], round);
      await sleep(every, undefined, { signal: stopper.signal, ref: false }).catch(() => undefined);
    }
    stop();
  })();
  return stop;
}
