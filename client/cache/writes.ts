import { CommittedNotCachedError, LoadTimeoutError, PendingChangeError } from "../api/cache";
import type { Loader } from "../api/cache-options";
import type { UpdateBar } from "../contracts";
import { Context } from "../core/context";
import { ClosedError, ignore } from "../core/errors";
import type { AnyKey } from "../core/keys";
import { backOff, monotonic, type Task } from "../core/time";
import { newToken } from "../core/token";
import type { Changes } from "./change";
import type { Definition } from "./definition";
import { encode, idOf, versionIn, type Encoded, type Handle } from "./handle";
import { furtherTags, NO_TAGS } from "./labels";
import { Abortable, KeyContext } from "./loader";
import type { Namespace } from "./namespace";
import { leaseFor, tagLife, type Policy } from "./policy";
import { WAIT_FOR_FLUSH } from "./screen";
import type { Tags } from "./tags";
import type { HeldChanges } from "./transaction";

/** A writer that has timed out may still commit, so its mark is kept up for this much longer. */
const OVERTIME = 60_000;
const FIRST_POLL = 5;
const LONGEST_POLL = 100;
const NOTHING: Encoded = { payload: "", ttl: 1, version: undefined };

/** The changes that store a value. */
export class Writes {
  /** How many write-throughs this process has under way, by id. */
  private readonly writing = new Map<string, number>();

  constructor(
    private readonly namespace: Namespace,
    private readonly definition: Definition,
    private readonly changes: Changes,
    private readonly tags: Tags,
  ) {}

  isWriting(id: string): boolean {
    return this.writing.has(id);
  }

  /** Throws at once on bad input. The result makes the write, and resolves to whether the value was stored. */
  prepareSet(
    handle: Handle,
    policy: Policy,
    key: AnyKey,
    value: unknown,
    version?: string,
  ): () => Promise<boolean> {
    const id = idOf(handle, key);
    const encoded = encode(handle, policy, value);
    this.definition.checkPayload(encoded.payload);
    let names = policy.tags?.(key) ?? NO_TAGS;
    if (policy.tagsOf) {
      const all = furtherTags("", [...names, ...policy.tagsOf(value, key)]);
      if (all instanceof Error) throw all;
      names = all;
    }
    return () =>
      this.set(handle, policy, id, version === undefined ? encoded : { ...encoded, version }, names);
  }

  private async set(
    handle: Handle,
    policy: Policy,
    id: string,
    { payload, ttl, version }: Encoded,
    names: readonly string[],
  ): Promise<boolean> {
    if (ttl === 0) {
      await this.changes.delete({ id, version });
      return false;
    }
    const args: [string, number, string | undefined, string | undefined] = [payload, ttl, version, undefined];
    const tokens = this.tagTokens(policy, names, ttl)?.then((tags) => (args[3] = tags));
    const assumed = this.definition.duties;
    const clear = assumed.pendingChanges && this.refuseIfPending(id, 0);
    const ready = clear ? Promise.all([tokens, clear]) : tokens;
    // It may fail before this write's turn comes, which is when the failure is met.
    ready?.catch(ignore);
    const { set } = this.namespace.operations(handle.schema, policy);
    const reply = await this.changes.change({ id, version }, set, args, ready);
    // A process may learn only with its first change that the cache is plain JSON, or has write-behind.
    if (this.definition.duties !== assumed) {
      try {
        this.definition.checkPayload(payload);
        if (!clear && this.definition.duties.pendingChanges) await this.refuseIfPending(id, 0);
      } catch (error) {
        await this.changes.delete({ id });
        throw error;
      }
    }
    return reply === "stored";
  }

  /**
   * Marks the entry, lets `writer` commit, then stores its value if nothing else touched the key. Write-behind gives
   * the payload that it has `queued`. Any other writer commits to the database, so it must come after such a change.
   */
  writeThrough(
    handle: Handle,
    policy: Policy,
    key: AnyKey,
    writer: Loader<unknown, AnyKey>,
    queued?: string,
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const { namespace, changes, writing } = this;
      const id = idOf(handle, key);
      const tokens = this.tagTokens(policy, policy.tags?.(key) ?? NO_TAGS);
      const watch = policy.tagsOf && this.tags.watch(tagLife(policy));
      const ready = watch ? Promise.all([tokens, watch]) : tokens;
      ready?.catch(ignore);
      writing.set(id, (writing.get(id) ?? 0) + 1);
      let bar: UpdateBar | undefined;
      const mark = new WriterMark(namespace, policy, id, reject, () => {
        bar?.lift();
        const others = (writing.get(id) ?? 1) - 1;
        if (others > 0) writing.set(id, others);
        else writing.delete(id);
      });
      const finish = ({ payload, ttl, version }: Encoded, tags?: string): Promise<unknown> => {
        if (tags && typeof policy.ttl !== "number") this.tags.extend(tags, tagLife(policy, ttl));
        const { finishWrite } = namespace.operations(handle.schema, policy);
        return changes.change({ id, version }, finishWrite, [mark.lease, payload, ttl, version, tags]);
      };
      const write = async (): Promise<unknown> => {
        const args: [string, number] = [mark.lease, leaseFor(policy)];
        // Under the old token, a first try that lands late could make a disturbed write look undisturbed.
        const beforeRepeat = (): void => {
          const { finishWrite } = namespace.operations(handle.schema, policy);
          finishWrite.call(mark.entryKey, mark.lease, "", 1, undefined, undefined).catch(ignore);
          args[0] = mark.lease = newToken();
        };
        await changes.change({ id }, namespace.beginWrite, args, ready, beforeRepeat);
        let value: unknown;
        try {
          if (queued === undefined) bar = this.definition.duties.pendingChanges?.bar(id);
          if (bar) await this.refuseIfPending(id, Math.min(WAIT_FOR_FLUSH, policy.loadTimeout / 2), bar);
          mark.throwIfAborted();
          value = await writer(new KeyContext(key, mark));
        } catch (error) {
          // It may have committed before it threw. A failure here is retried, and the writer's error matters more.
          await finish(NOTHING).catch(ignore);
          throw error;
        }
        let encoded = NOTHING;
        let tags: string | undefined;
        try {
          try {
            const whole = encode(handle, policy, value, queued);
            encoded = { ...NOTHING, version: whole.version };
            if (queued === undefined) this.definition.checkPayload(whole.payload);
            tags = tokens ? await tokens : "";
            if (watch) {
              const names = furtherTags(tags, policy.tagsOf(value, key));
              const keepFor = tagLife(policy, whole.ttl);
              tags =
                names instanceof Error
                  ? undefined
                  : await this.tags.addLate(tags, names, await watch, keepFor);
            }
            if (tags !== undefined && whole.ttl > 0 && !mark.skipped) encoded = whole;
          } finally {
            await finish(encoded, tags);
          }
        } catch (error) {
          throw new CommittedNotCachedError(value, error);
        }
        return value;
      };
      write()
        .finally(() => mark.release())
        .then(resolve, reject);
    });
  }

  /** Only runs the writer. The key's delete is held first, since a writer that throws may have written. */
  async writeInTransaction(
    held: HeldChanges,
    handle: Handle,
    policy: Policy,
    key: AnyKey,
    writer: Loader<unknown, AnyKey>,
  ): Promise<unknown> {
    const id = idOf(handle, key);
    await held.delete({ id });
    await this.definition.confirm();
    const bar = this.definition.duties.pendingChanges?.bar(id);
    if (bar) {
      held.liftAtEnd(bar);
      await this.refuseIfPending(id, Math.min(WAIT_FOR_FLUSH, policy.loadTimeout / 2), bar);
    }
    const value = await writer(new KeyContext(key, new Abortable(new Context("BreakwaterWrite"))));
    await held.delete({ id, version: versionIn(handle, value) });
    return value;
  }

  /** Waits up to `patience` for the key's write-behind change to be flushed. */
  private async refuseIfPending(id: string, patience: number, bar?: UpdateBar): Promise<void> {
    const { instance, name } = this.namespace;
    const { pendingChanges } = this.definition.duties;
    const until = monotonic() + patience;
    for (let polls = 0; await (bar?.has() ?? pendingChanges?.has(id)); polls++) {
      if (monotonic() >= until) throw new PendingChangeError(name, id);
      pendingChanges?.hurry();
      await instance.scheduler.sleep(backOff(polls, FIRST_POLL, LONGEST_POLL));
    }
  }

  private tagTokens(policy: Policy, names: readonly string[], ttl = policy.ttl): Promise<string> | undefined {
    return names.length === 0 ? undefined : this.tags.label(names, tagLife(policy, ttl));
  }
}

/** Keeps a write-through's mark alive in Redis, and ends its caller's wait at `loadTimeout`. */
class WriterMark extends Abortable implements Task {
  due = Infinity;
  place = -1;
  lease = newToken();
  readonly entryKey: string;
  private readonly deadline: number;
  private timedOut = false;
  private released = false;

  constructor(
    private readonly namespace: Namespace,
    private readonly policy: Policy,
    private readonly id: string,
    private readonly reject: (error: unknown) => void,
    private readonly onRelease: () => void,
  ) {
    super(new Context("BreakwaterWrite"));
    const now = monotonic();
    this.entryKey = namespace.entryPrefix + id;
    this.deadline = now + policy.loadTimeout;
    namespace.instance.life.begin();
    this.plan(now);
  }

  onDue(now: number): void {
    const { namespace, policy } = this;
    if (now >= this.deadline && !this.timedOut) {
      this.timedOut = true;
      const cause = "its writer has not returned, and may still commit";
      this.stop(new LoadTimeoutError(namespace.name, this.id, policy.loadTimeout, cause));
    }
    namespace.renew.call(this.entryKey, this.lease, leaseFor(policy)).catch(ignore);
    if (now >= this.deadline + OVERTIME) this.release();
    else this.plan(now);
  }

  onClose(): void {
    this.stop(new ClosedError());
  }

  release(): void {
    if (this.released) return;
    this.released = true;
    const { scheduler, life } = this.namespace.instance;
    this.onRelease();
    scheduler.cancel(this);
    life.end();
  }

  private stop(error: Error): void {
    this.abort(error);
    this.reject(error);
  }

  private plan(now: number): void {
    const due = Math.min(now + leaseFor(this.policy) / 3, now < this.deadline ? this.deadline : Infinity);
    this.namespace.instance.scheduler.schedule(this, due);
  }
}
