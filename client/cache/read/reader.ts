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

/** A longer list is read in parts, one after another, so that it floods neither Redis nor the heap. */
const KEYS_AT_ONCE = 20_000;

/** The start of every read: key check -> memory -> the pipeline. */
export class Reader {
  private readonly pipeline: Stage;

  constructor(private readonly config: Config) {
    this.pipeline = pipeline(config);
  }

  /** Throws on bad input. */
  one(key: CacheKey, loader: Read["loader"], policy: Policy): Promise<unknown> {
    const id = this.check(key, loader, policy);
    const weight = this.count();
    return (
      this.atHand(id, policy, weight) ??
      new Promise((resolve, reject) => {
        this.start(new Read(this.config, policy, key, id as string, loader, resolve, reject), weight);
      })
    );
  }

  /** Rejects on bad input before anything is read. */
  async many(
    keys: unknown,
    loader: BatchLoader<unknown, CacheKey> | undefined,
    policy: Policy,
  ): Promise<unknown[]> {
    const list = keyList(keys);
    const ids = list.map((key) => this.check(key, loader, policy));
    const step = Math.ceil(KEYS_AT_ONCE / policy.maxBatchSize) * policy.maxBatchSize;
    if (list.length <= step) return this.part(list, ids, loader, policy);
    const parts: unknown[][] = [];
    for (let from = 0; from < list.length; from += step) {
      policy.signal?.throwIfAborted();
      parts.push(
        await this.part(list.slice(from, from + step), ids.slice(from, from + step), loader, policy),
      );
    }
    return parts.flat();
  }

  /** One promise serves all its keys, but for those whose answer is itself a promise. */
  private part(
    keys: readonly CacheKey[],
    ids: readonly (string | undefined)[],
    loader: BatchLoader<unknown, CacheKey> | undefined,
    policy: Policy,
  ): Promise<unknown[]> {
    return new Promise((resolve, reject) => {
      const batch = loader && new Batch(loader, policy.maxBatchSize);
      const values = keys.map((): unknown => undefined);
      let left = keys.length;
      keys.forEach((key, at) => {
        const put = (value: unknown): void => {
          if (value instanceof Promise) value.then(put, reject);
          else {
            values[at] = value;
            if (--left === 0) resolve(values);
          }
        };
        const weight = this.count();
        const answer = this.atHand(ids[at], policy, weight);
        if (answer) put(answer);
        else this.start(new Read(this.config, policy, key, ids[at] as string, batch, put, reject), weight);
      });
      batch?.keyDecided();
      if (keys.length === 0) resolve(values);
    });
  }

  /** The key's id, or `undefined` if `validKey` refuses it. Every callback that can throw runs here first. */
  private check(key: CacheKey, loader: object | undefined, policy: Policy): string | undefined {
    const { space, validKey, copies } = this.config;
    const id = keyText(key);
    space.core.life.checkOpen();
    policy.signal?.throwIfAborted();
    if (validKey && !validKey(key)) return undefined;
    if (loader && isLoading(space, id) && !policy.bypass) throw new RecursiveLoadError(space.name, id);
    copies?.countOf(key);
    return id;
  }

  /** Returns how many reads this one stands for in the sample of hot keys: usually none. */
  private count(): number {
    const { counters, sampler } = this.config.space;
    counters.reads++;
    return sampler !== undefined && --sampler.countdown === 0 ? sampler.draw() : 0;
  }

  /** The answer, if it needs no Redis. */
  private atHand(id: string | undefined, policy: Policy, weight: number): Promise<unknown> | undefined {
    const { memory, space } = this.config;
    if (id === undefined) {
      space.counters.invalidKeys++;
      return answered(policy, "refused", Promise.resolve(undefined));
    }
    const held = memory && !policy.bypass ? memory.get(id) : undefined;
    if (!held) return undefined;
    if (weight > 0) space.sampler?.note(id, weight);
    return answered(policy, "memory", held.answer());
  }

  private start(read: Read, weight: number): void {
    const { loader, policy } = read;
    read.weight = weight;
    if (typeof loader === "object") loader.keyAsked();
    if (policy.signal) read.listening(onAbort(policy.signal, read.abort.bind(read)));
    this.pipeline(read);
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
