import { isNotFound, refreshAt, type Entry } from "../../lua-src/entry/record";
import { LoadTimeoutError, RecursiveLoadError, UnknownDutyError } from "../api/cache";
import type { Loader, ReadResult } from "../api/cache-options";
import { DEFAULT_CODEC } from "../codec/payload";
import type { Written } from "../codec/write";
import { Context, onAbort } from "../core/context";
import { ClosedError, InvalidArgumentError, UnsupportedValueError } from "../core/errors";
import type { AnyKey } from "../core/keys";
import { monotonic, type Task } from "../core/time";
import type { ReadTimes } from "../core/tracing";
import type { Link } from "../transport/link";
import { decodeFor, type Handle } from "./handle";
import { carries, NO_TAGS } from "./labels";
import type { LoaderBatch } from "./loader";
import type { Mark } from "./memory";
import type { Policy } from "./policy";
import { report, Stopwatch } from "./results";

/** What a read that missed is waiting for. */
export interface Wait {
  /** Completes "the call timed out, because...". */
  readonly waitingFor: string;
  /** Told when a caller stops waiting. */
  onLeft?(): void;
  /** Told first when a caller's time is up, so that a load with the same deadline fails while it is heard. */
  expire?(now: number): void;
}

/** What a call asks for one key. Every callback that takes the key has run, in the caller's own turn. */
export interface Question {
  readonly key: AnyKey;
  readonly id: string;
  readonly tags: readonly string[];
  readonly copies: number;
}

const USELESS = Symbol("useless");

/** Spares each read a registration with the garbage collector where a tracer has async hooks on. */
const UNTRACKED = { requireManualDestroy: true };

/**
 * One caller's request for one key, and the ways in which it can end. It is also that caller's async context:
 * replies arrive in batches, so every callback of the call must be run through `runInAsyncScope`.
 */
export class Read extends Context implements Task {
  readonly key: AnyKey;
  readonly id: string;
  readonly tags: readonly string[];
  readonly entryKey: string;
  due = Infinity;
  place = -1;
  done = false;
  /** What it is waiting for, once it has missed. */
  awaiting: Wait | undefined;
  /** A record that is of no use to this caller: a tag is dead or lacking, or it cannot be decoded. */
  ignored: Entry | undefined;
  undecodable = false;
  /** That record lacked this caller's tags. */
  lackedTags = false;
  /** What its own loader's value was encoded from, which only this caller may be given. */
  written: Written | undefined;
  /** The leases that it has waited for in vain, and the latest of them. */
  private leasesSeen = 0;
  private lastLease: string | undefined;
  /** While the filter has refused its key, and it is loaded only to check that. */
  private spotCheck: ((found: boolean) => void) | undefined;
  private readonly mark: Mark | undefined;
  /** A value past its freshness, to serve if loading fails or is slow. */
  private old: { entry: Entry; until: number } | undefined;
  private decided = false;
  /** Only if somebody asks where its time went. */
  private readonly stopwatch: Stopwatch | undefined;
  private readonly unlisten: (() => void) | undefined;

  constructor(
    readonly handle: Handle,
    readonly policy: Policy,
    { key, id, tags }: Question,
    /** `get` has none. */
    readonly loader: Loader<unknown, AnyKey> | LoaderBatch | undefined,
    /** Counts it among the hot keys, if it is a sample. Not at the start, when the filter may yet refuse it. */
    private sample: (() => void) | undefined,
    private readonly resolve: (value: unknown) => void,
    private readonly reject: (error: unknown) => void,
    readonly arrivedAt: number,
  ) {
    super("BreakwaterRead", UNTRACKED);
    const { namespace, memory } = handle;
    this.key = key;
    this.id = id;
    this.tags = tags;
    this.entryKey = namespace.entryPrefix + id;
    this.mark = memory && !policy.bypass && !policy.warming ? memory.mark(id) : undefined;
    this.stopwatch = (policy.onResult ?? policy.trace) && new Stopwatch();
    this.unlisten = policy.signal && onAbort(policy.signal, this.abort.bind(this));
    namespace.instance.life.calls.begin();
    if (typeof loader === "object") loader.keyAsked();
    // A plain hit needs no deadline of its own where `redisTimeout` bounds it.
    if (policy.loadTimeout <= 4 * namespace.instance.redisTimeout) this.watch();
  }

  get deadline(): number {
    return this.arrivedAt + this.policy.loadTimeout;
  }

  get tagged(): boolean {
    return this.tags.length > 0 || this.policy.tagsOf !== undefined;
  }

  /** The time from now on counts as this. */
  spend(as: keyof ReadTimes | undefined): void {
    this.stopwatch?.turnTo(as);
  }

  /** Starts to enforce the deadlines. */
  watch(): void {
    if (this.done) return;
    const due = this.old ? Math.min(this.deadline, this.arrivedAt + this.policy.softTimeout) : this.deadline;
    this.handle.namespace.instance.scheduler.scheduleBy(this, due);
  }

  /** Notes a miss, and what the read now waits for. `forOther`: the load is another caller's. */
  waitFor(awaiting: Wait, forOther: boolean): void {
    if (!this.awaiting && !this.spotCheck) {
      const { counters } = this.handle.namespace;
      counters.misses++;
      if (forOther) counters.waits++;
      this.policy.trace?.missed();
    }
    this.spend(forOther ? "waitedMs" : undefined);
    this.awaiting = awaiting;
    if (!this.spotCheck) this.noteSample();
  }

  /** Notes a lease that stands in its way, and returns how many before it ended without an answer. */
  meetLease(lease: string): number {
    if (lease !== this.lastLease) this.leasesSeen++;
    this.lastLease = lease;
    return this.leasesSeen - 1;
  }

  get isSpotCheck(): boolean {
    return this.spotCheck !== undefined;
  }

  /** From here on it ends as refused, unless its load finds a row. */
  becomeSpotCheck(onEnd: (found: boolean) => void): void {
    this.spotCheck = onEnd;
  }

  refuse(): void {
    if (!this.done) this.handle.namespace.counters.filterRefusals++;
    this.answer(undefined, "refused", false);
  }

  /** Tells its batch, once, that it need not hold its loader back for this key. */
  decide(): void {
    if (this.decided) return;
    this.decided = true;
    if (typeof this.loader === "object") this.loader.keyDecided();
  }

  ignore(entry: Entry | undefined): void {
    this.ignored = entry;
  }

  holdOld(entry: Entry | undefined, link: Link): void {
    this.old = undefined;
    if (!entry || this.isTooOld(entry, link)) return;
    const left = entry.filledAt + entry.freshFor + this.policy.staleIfError - link.clock.latest();
    this.old = { entry, until: monotonic() + left };
    this.watch();
  }

  decode(payload: string): unknown {
    const { handle, written } = this;
    this.written = undefined;
    return handle.codec === DEFAULT_CODEC
      ? decodeFor(handle, payload, written)
      : this.runInAsyncScope(decodeFor, undefined, handle, payload, written);
  }

  /** Throws if `tagsOf` does. */
  tagsOfValue(value: unknown): readonly string[] {
    const { tagsOf } = this.policy;
    return tagsOf ? this.runInAsyncScope(tagsOf, undefined, value, this.key) : NO_TAGS;
  }

  /** Answers from a record. Returns false, and will ignore that record, if it is of no use to this caller. */
  serve(entry: Entry, link: Link, stale: boolean): boolean {
    if (this.done) return true;
    const value = this.isTooOld(entry, link) ? USELESS : this.valueIn(entry);
    if (value === USELESS) {
      this.ignored = entry;
      return false;
    }
    const { counters } = this.handle.namespace;
    if (stale) this.noteStale({});
    else if (!this.awaiting) {
      counters.redisHits++;
      if (isNotFound(entry.payload)) counters.notFoundHits++;
    }
    if (this.mark) {
      const now = link.clock.latest();
      this.mark.keep(
        entry.payload,
        entry.tags,
        refreshAt(entry, this.policy.refreshAhead) - now,
        now - entry.filledAt,
      );
    }
    this.answer(value, "redis", stale);
    return true;
  }

  /** Each caller decodes its own value, so that none can change another's. Memory may hold it until `keepUntil`. */
  answerWith(payload: string, source: ReadResult["source"], tags = "", keepUntil = 0): void {
    if (this.spotCheck && isNotFound(payload)) this.refuse();
    if (this.done) return;
    try {
      const value = this.decode(payload);
      this.mark?.keep(payload, tags, keepUntil - monotonic(), 0);
      this.answer(value, source, false);
    } catch (error) {
      this.fail(error);
    }
  }

  answer(value: unknown, source: ReadResult["source"], stale: boolean): void {
    if (!this.end(source === "loader")) return;
    if (source !== "refused") this.noteSample();
    if (this.stopwatch)
      this.runInAsyncScope(report, undefined, this.policy, this.key, source, stale, this.stopwatch.times);
    this.resolve(value);
  }

  /** Answers with the old value or the fallback if it can, and otherwise rejects. A fallback never hides a `mistake`. */
  fail(error: unknown, mistake = isMistake(error)): void {
    if (this.spotCheck && !mistake) this.refuse();
    if (this.done || this.serveOld({ error })) return;
    const { fallback } = this.policy;
    if (!fallback || !this.loader || mistake) {
      this.abort(error);
      return;
    }
    this.handle.namespace.counters.fallbacks++;
    const value = this.runInAsyncScope(() =>
      Promise.resolve().then(() => fallback({ key: this.key, error })),
    );
    this.answer(value, "fallback", false);
  }

  abort(error: unknown): void {
    if (!this.end()) return;
    this.handle.namespace.counters.errors++;
    if (this.stopwatch) this.policy.trace?.ended(this.stopwatch.times);
    this.reject(error);
  }

  onDue(now: number): void {
    if (now >= this.deadline) {
      this.awaiting?.expire?.(now);
      const cause = this.awaiting?.waitingFor ?? "Redis has not answered";
      this.fail(new LoadTimeoutError(this.handle.namespace.name, this.id, this.policy.loadTimeout, cause));
    } else if (!this.serveOld({})) {
      this.watch();
    }
  }

  onClose(): void {
    this.abort(new ClosedError());
  }

  private isTooOld({ filledAt }: Entry, link: Link): boolean {
    const { maxAge } = this.policy;
    // The second lease that it meets was taken after it arrived, so nothing can be newer than that load's value.
    if (maxAge === Infinity || this.leasesSeen >= 2) return false;
    return maxAge === 0 || link.clock.latest() - filledAt - (monotonic() - this.arrivedAt) > maxAge;
  }

  /** A record that lacks one of the caller's tags may have outlived a delete of it. */
  private valueIn({ payload, tags }: Entry): unknown {
    const { held, tagsOf } = this.policy;
    if (held?.hidesLabel(tags)) return USELESS;
    let value: unknown = USELESS;
    try {
      this.lackedTags = this.tags.length > 0 && !carries(tags, this.tags);
      if (this.lackedTags) return USELESS;
      value = this.decode(payload);
      this.lackedTags = tagsOf !== undefined && !carries(tags, this.tagsOfValue(value));
      return this.lackedTags ? USELESS : value;
    } catch {
      this.undecodable = value === USELESS;
      return USELESS;
    }
  }

  private serveOld(reason: { error?: unknown }): boolean {
    const { old } = this;
    this.old = undefined;
    if (!old || this.policy.warming || monotonic() >= old.until) return false;
    const value = this.valueIn(old.entry);
    if (value === USELESS) return false;
    this.noteStale(reason);
    this.answer(value, "redis", true);
    return true;
  }

  private noteSample(): void {
    this.sample?.();
    this.sample = undefined;
  }

  private noteStale(reason: { error?: unknown }): void {
    const { instance, name, counters } = this.handle.namespace;
    counters.staleServed++;
    instance.events.emit("staleServed", { cache: name, key: this.id, ...reason });
  }

  private end(loaded = false): boolean {
    if (this.done) return false;
    this.done = true;
    const { scheduler, life } = this.handle.namespace.instance;
    scheduler.cancel(this);
    this.spend(undefined);
    this.mark?.release();
    this.unlisten?.();
    this.spotCheck?.(loaded);
    this.awaiting?.onLeft?.();
    this.decide();
    life.calls.end();
    return true;
  }
}

/** An error in the program, which would come again however healthy the database is. */
function isMistake(error: unknown): boolean {
  return [InvalidArgumentError, UnsupportedValueError, RecursiveLoadError, UnknownDutyError].some(
    (Kind) => error instanceof Kind,
  );
}
