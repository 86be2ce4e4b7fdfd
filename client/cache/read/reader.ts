import { onAbort } from "../../core/aborts";
import { observe } from "../../core/events";
import { invalid } from "../../input/invalid";
import { keyText, type CacheKey } from "../../input/key";
import type { Config } from "../config";
import { RecursiveLoadError } from "../errors";
import type { BatchLoader, ReadResult } from "../options";
import { MOST_KEYS, type Policy } from "../policy";
import { Batch } from "./batch";
import { isLoading } from "./loader-call";
import { pipeline } from "./pipeline";
import { Read, type Stage } from "./read";

/** The start of every read: key check -> memory -> the pipeline. */
export class Reader {
  private readonly pipeline: Stage;

  constructor(private readonly config: Config) {
    this.pipeline = pipeline(config);
  }

  /** Throws on bad input. */
  one(key: CacheKey, loader: Read["loader"], policy: Policy): Promise<unknown> {
    return this.read(key, this.check(key, loader, policy), loader, policy);
  }

  /** Throws on bad input, before anything is read. */
  many(
    keys: unknown,
    loader: BatchLoader<unknown, CacheKey> | undefined,
    policy: Policy,
  ): Promise<unknown[]> {
    const list = keyList(keys);
    const batch = loader && new Batch(loader, policy.maxBatchSize);
    const ids = list.map((key) => this.check(key, batch, policy));
    const values = list.map((key, at) => this.read(key, ids[at], batch, policy));
    batch?.keyDecided();
    return Promise.all(values);
  }

  /** The key's id, or `undefined` if `validKey` refuses it. Every callback that can throw runs here first. */
  private check(key: CacheKey, loader: Read["loader"], policy: Policy): string | undefined {
    const { space, validKey, copies } = this.config;
    const id = keyText(key);
    space.core.life.checkOpen();
    policy.signal?.throwIfAborted();
    if (validKey && !validKey(key)) return undefined;
    if (loader && isLoading(space, id) && !policy.bypass) throw new RecursiveLoadError(space.name, id);
    copies?.countOf(key);
    return id;
  }

  private read(
    key: CacheKey,
    id: string | undefined,
    loader: Read["loader"],
    policy: Policy,
  ): Promise<unknown> {
    const { config } = this;
    const { counters, sampler } = config.space;
    counters.reads++;
    const weight = sampler !== undefined && --sampler.countdown === 0 ? sampler.draw() : 0;
    if (id === undefined) {
      counters.invalidKeys++;
      return answered(policy, "refused", Promise.resolve(undefined));
    }
    const held = config.memory && !policy.bypass ? config.memory.get(id) : undefined;
    if (held) {
      if (weight > 0) sampler?.note(id, weight);
      return answered(policy, "memory", held.answer());
    }
    return new Promise((resolve, reject) => {
      const read = new Read(config, policy, key, id, loader, resolve, reject);
      read.weight = weight;
      if (typeof loader === "object") loader.keyAsked();
      if (policy.signal) read.listening(onAbort(policy.signal, read.abort.bind(read)));
      this.pipeline(read);
    });
  }
}

function answered(
  { onResult }: Policy,
  source: ReadResult["source"],
  value: Promise<unknown>,
): Promise<unknown> {
  if (onResult) observe(onResult, { source, stale: false });
  return value;
}

/** Any iterable but a string, which is more likely one key than a list of letters. */
export function keyList(keys: unknown): readonly CacheKey[] {
  if (typeof keys !== "object" || keys === null || !(Symbol.iterator in keys)) {
    throw invalid("keys", "a list of keys", keys);
  }
  const list: CacheKey[] = [];
  for (const key of keys as Iterable<CacheKey>) {
    if (list.push(key) > MOST_KEYS) throw invalid("keys", "a list of at most 1,000,000", keys);
  }
  return list;
}
