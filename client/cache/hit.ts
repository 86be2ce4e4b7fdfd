// The start of every read, up to a hit in memory or in Redis. Anything else goes on to `miss.ts`.
import { answers, readEntry, readLease, refreshAt, type Entry } from "../../lua-src/entry/record";
import { RecursiveLoadError } from "../api/cache";
import type { BatchLoader } from "../api/cache-options";
import type { ReadSampler } from "../contracts";
import { keyList } from "../core/input";
import type { AnyKey } from "../core/keys";
import { monotonic } from "../core/time";
import { NO_ARGS, type Call } from "../transport/batch";
import type { Link } from "../transport/link";
import type { Copies, CopyCount } from "./copies";
import type { Definition } from "./definition";
import { idOf, type Handle } from "./handle";
import { NO_TAGS } from "./labels";
import { isLoading, LoaderBatch } from "./loader";
import type { Misses } from "./miss";
import type { Namespace } from "./namespace";
import type { PendingDeletes } from "./pending-deletes";
import type { Policy } from "./policy";
import { Read, type Question } from "./read";
import { report } from "./results";
import { findPending } from "./screen";
import { TagCheck } from "./tag-check";
import type { Tags } from "./tags";

/** A longer list is read in parts, one after another, so that it floods neither Redis nor the heap. */
const KEYS_AT_ONCE = 20_000;

/** What a read needs of its cache. */
export interface ReadParts {
  readonly namespace: Namespace;
  readonly definition: Definition;
  readonly deletes: PendingDeletes;
  readonly tags: Tags;
  readonly copies: Copies;
  readonly misses: Misses;
  readonly sampler: ReadSampler | undefined;
}

/** Throws at once on bad input. */
export function readOne(
  cache: ReadParts,
  handle: Handle,
  policy: Policy,
  key: AnyKey,
  loader: Read["loader"],
): Promise<unknown> {
  const question = questionOf(handle, policy, key, loader);
  const sample = count(cache, question);
  return (
    atHand(handle, policy, key, question, sample) ??
    new Promise((resolve, reject) => {
      const asked = question as Question;
      lookUp(
        cache,
        new Read(handle, policy, asked, loader, sample, resolve, reject, monotonic()),
        asked.copies,
      );
    })
  );
}

/** Rejects on bad input before anything is read. */
export async function readMany(
  cache: ReadParts,
  handle: Handle,
  policy: Policy,
  keys: unknown,
  loader: BatchLoader<unknown, AnyKey> | undefined,
): Promise<unknown[]> {
  const list = keyList(keys);
  const questions = list.map((key) => questionOf(handle, policy, key, loader));
  const batch = (): LoaderBatch | undefined => loader && new LoaderBatch(loader, policy.maxBatchSize, list);
  const step = Math.ceil(KEYS_AT_ONCE / policy.maxBatchSize) * policy.maxBatchSize;
  if (questions.length <= step) return readPart(cache, handle, policy, list, questions, batch());
  const parts: unknown[][] = [];
  for (let from = 0; from < questions.length; from += step) {
    policy.signal?.throwIfAborted();
    const to = from + step;
    parts.push(
      await readPart(cache, handle, policy, list.slice(from, to), questions.slice(from, to), batch()),
    );
  }
  return parts.flat();
}

/** One promise serves all its keys, but for those whose answer is itself a promise. */
function readPart(
  cache: ReadParts,
  handle: Handle,
  policy: Policy,
  keys: readonly AnyKey[],
  questions: (Question | undefined)[],
  batch: LoaderBatch | undefined,
): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const values = questions.map((): unknown => undefined);
    const now = monotonic();
    let left = questions.length;
    questions.forEach((question, at) => {
      const put = (value: unknown): void => {
        if (value instanceof Promise) value.then(put, reject);
        else {
          values[at] = value;
          if (--left === 0) resolve(values);
        }
      };
      const sample = count(cache, question);
      const answer = atHand(handle, policy, keys[at] as AnyKey, question, sample);
      if (answer) put(answer);
      else if (question)
        lookUp(cache, new Read(handle, policy, question, batch, sample, put, reject, now), question.copies);
    });
    if (questions.length === 0) resolve(values);
  });
}

/** `undefined` if `validKey` refuses the key. */
function questionOf(
  handle: Handle,
  policy: Policy,
  key: AnyKey,
  loader: object | undefined,
): Question | undefined {
  const { namespace, validKey, copies } = handle;
  const id = idOf(handle, key);
  namespace.instance.life.checkOpen();
  policy.signal?.throwIfAborted();
  if (validKey && !validKey(key)) return undefined;
  if (loader && isLoading(namespace, id) && !policy.bypass) throw new RecursiveLoadError(namespace.name, id);
  return { key, id, tags: policy.tags?.(key) ?? NO_TAGS, copies: copies?.of(key) ?? 1 };
}

/** Counts a read. For the few that are drawn as samples of the hot keys, it returns the way to note one. */
function count({ namespace, sampler }: ReadParts, question: Question | undefined): (() => void) | undefined {
  namespace.counters.reads++;
  return sampler !== undefined && --sampler.countdown === 0 ? sampleOf(sampler, question) : undefined;
}

function sampleOf(sampler: ReadSampler, question: Question | undefined): (() => void) | undefined {
  const weight = sampler.draw();
  return question && (() => sampler.note(question.id, weight));
}

/** The answer, if it needs no Redis. */
function atHand(
  { namespace, memory, codec }: Handle,
  policy: Policy,
  key: AnyKey,
  question: Question | undefined,
  sample: (() => void) | undefined,
): Promise<unknown> | undefined {
  if (!question) {
    namespace.counters.invalidKeys++;
    report(policy, key, "refused", false);
    return Promise.resolve(undefined);
  }
  const answer =
    memory && !policy.bypass && !policy.warming ? memory.answer(question, codec, policy) : undefined;
  if (!answer) return undefined;
  sample?.();
  report(policy, key, "memory", false);
  return answer;
}

function lookUp(cache: ReadParts, read: Read, copies: number): void {
  const { definition } = cache;
  const { handle, policy, entryKey, arrivedAt } = read;
  definition.readAhead(arrivedAt);
  // Memory is filled from the home entry only, and already shields it. Warming and `maxAge` must see the home entry itself.
  const spread =
    copies > 1 &&
    !handle.memory &&
    !policy.warming &&
    policy.maxAge === Infinity &&
    definition.inForce((handle.copies as CopyCount).duty, arrivedAt);
  if (policy.bypass || cache.deletes.hides(read.id) || policy.held?.hides(read.id)) withoutEntry(cache, read);
  else if (read.loader && !spread && !handle.filter && !policy.alone && cache.misses.claims.keepMissing)
    cache.misses.miss(read, true);
  else new Lookup(cache, read, spread ? cache.copies.pick(entryKey, copies) : entryKey).send();
}

/** Answers as if Redis held nothing and could store nothing: from the loader, or for `get` with a pending change. */
function withoutEntry({ namespace, definition, misses }: ReadParts, read: Read): void {
  if (read.loader) {
    misses.miss(read, false);
    return;
  }
  const { counters, instance, name } = namespace;
  if (read.undecodable) instance.events.emit("entryUnreadable", { cache: name, key: read.id });
  counters.misses++;
  read.policy.trace?.missed();
  Promise.resolve(definition.confirm())
    .then(() => findPending(definition, read))
    .then(
      (payload) =>
        payload === undefined ? read.answer(undefined, "redis", false) : read.answerWith(payload, "redis"),
      (error: unknown) => read.fail(error),
    );
}

/** One key of a batched `MGET`, which serves fresh entries without Lua. */
class Lookup implements Call<string | null, []> {
  readonly args = NO_ARGS;
  private tagCheck: TagCheck | undefined;

  constructor(
    private readonly cache: ReadParts,
    private readonly read: Read,
    /** The home entry, or a copy. */
    readonly key: string,
    /** The copy that sent this read home. Only a hit refills it, so that unknown keys write nothing. */
    private readonly emptyCopy?: string,
  ) {}

  get id(): string {
    return this.read.id;
  }

  send(): void {
    const { cache, read } = this;
    if (read.tags.length > 0)
      this.tagCheck = new TagCheck(cache.namespace, cache.deletes.hidesTag, read.tags);
    cache.namespace.instance.transport.get.send(this);
  }

  onReply(record: string | null, link: Link): void {
    const { cache, read } = this;
    // Asked again, since a failover may have been noticed while this read waited for the connection.
    if (cache.deletes.hides(read.id)) {
      withoutEntry(cache, read);
      return;
    }
    const entry = record === null ? undefined : this.freshEntry(record, link);
    if (!entry) this.miss();
    else if (entry.tags === "") this.hit(entry, link);
    else this.checkTags(entry, link);
  }

  onError(error: Error): void {
    const { cache, read } = this;
    if (this.key !== read.entryKey) new Lookup(cache, read, read.entryKey).send();
    else if (read.loader) withoutEntry(cache, read);
    // A timeout is not a miss.
    else read.fail(error);
  }

  private freshEntry(record: string, link: Link): Entry | undefined {
    const { handle, policy, loader, entryKey } = this.read;
    let entry = readEntry(record);
    let refreshAhead = loader && this.key === entryKey ? policy.refreshAhead : 0;
    if (!entry) {
      const lease = readLease(record);
      entry = lease && readEntry(lease.rest);
      if (lease && lease.expiresAt > link.repliedAt) refreshAhead = 0;
    }
    if (!entry || !answers(entry, handle.schema, link.notBefore)) return undefined;
    return link.repliedAt < refreshAt(entry, refreshAhead) ? entry : undefined;
  }

  private checkTags(entry: Entry, link: Link): void {
    const { tags, deletes } = this.cache;
    const listener = {
      onTags: (alive: boolean) => (alive ? this.hit(entry, link) : this.miss()),
      onError: (error: Error) => this.onError(error),
    };
    if (this.tagCheck) this.tagCheck.judge(entry.tags, listener);
    else tags.check(entry.tags, deletes.hidesTag, listener);
  }

  private hit(entry: Entry, link: Link): void {
    const { cache, read, emptyCopy } = this;
    cache.misses.claims.noteHit();
    if (!read.serve(entry, link, false)) this.miss();
    else if (emptyCopy) this.refill(emptyCopy);
  }

  private refill(copy: string): void {
    const { cache, read } = this;
    cache.copies.refill(copy, read.entryKey, read.policy.refreshAhead, () => cache.deletes.hides(read.id));
  }

  private miss(): void {
    const { cache, read } = this;
    if (this.key !== read.entryKey) {
      read.ignore(undefined);
      new Lookup(cache, read, read.entryKey, this.key).send();
    } else if (read.loader && !read.policy.alone) cache.misses.miss(read, true);
    else withoutEntry(cache, read);
  }
}
