import { Recent } from "../../core/recent";
import { RedisUnavailableError } from "../../errors";
import type { CacheKey } from "../../input/key";
import type { Link } from "../../scripts/connection/link";
import { entry } from "../../scripts/generated/entry";
import { tag } from "../../scripts/generated/tag";
import type { Operation } from "../../scripts/operation";
import type { Space } from "../space";
import { SecondDeletes } from "./again";
import { clearEntries } from "./clear";
import { Undelivered, type Delete } from "./undelivered";

/** A change to one entry. */
export interface Change<Reply> {
  readonly key: CacheKey;
  readonly id: string;
  /** For the delete that stands in if the change fails or is lost. */
  readonly version?: string | undefined;
  /** It stores a value, so after a failure it may still land until its deadline. */
  readonly stores?: boolean;
  /** Work that must come before `send`. Later changes to the key wait their turn behind it. */
  readonly prepared?: Promise<unknown> | undefined;
  send(entryKey: string): Promise<readonly [Reply, Link]>;
}

/**
 * The one path of every change: home entry, then copies, with memory and Bloom filters beside. A change
 * that fails, or that a failover may have lost, becomes a delete that is retried until it lands.
 */
export class Changes {
  readonly undelivered: Undelivered;
  /** How many write-throughs this process has under way, by id. */
  readonly writing = new Map<string, number>();
  readonly deleteEntry: Operation<[string | undefined], string>;
  readonly markStale: Operation<[], string>;
  readonly beginWrite: Operation<[string, number], string>;
  private secondDeletes: SecondDeletes | undefined;
  private readonly deleteTag: Operation<[], string>;
  private readonly recent: Recent<Delete>;
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(private readonly space: Space) {
    const { core, channel } = space;
    this.deleteEntry = core.runner.prepare(entry.delete, { channel }, { ordered: true });
    this.markStale = core.runner.prepare(entry.markStale, { channel }, { ordered: true });
    this.beginWrite = core.runner.prepare(entry.beginWrite, { channel }, { ordered: true });
    this.deleteTag = core.runner.prepare(tag.delete, { channel });
    this.undelivered = new Undelivered(space, this.deliver.bind(this));
    this.recent = new Recent(core, (lost) => {
      for (const item of lost === "everything" ? [{}] : lost) this.undelivered.add(item, 0);
    });
  }

  async apply<Reply>(change: Change<Reply>): Promise<Reply> {
    const { space } = this;
    const { id, version } = change;
    const item = { id, version, copies: space.copies?.countOf(change.key) ?? 1 };
    const known = space.filters.size > 0 ? this.remember(id) : undefined;
    // Its failure is met below; until then it must not count as unhandled.
    known?.catch(() => undefined);
    const reply = await this.guarded(item, change.stores === true, this.atHome(item, change));
    if (known) await known;
    return reply;
  }

  delete(key: CacheKey, id: string, version: string | undefined, againAfter?: number): Promise<unknown> {
    if (againAfter !== undefined) {
      this.secondDeletes ??= new SecondDeletes(this.space);
      this.secondDeletes.schedule({ id, version, copies: this.space.copies?.countOf(key) }, againAfter);
    }
    return this.apply({ key, id, version, send: (entryKey) => this.deleteEntry.callAt(entryKey, version) });
  }

  /** Deletes the entries of a tag, or with `{}` the whole cache. */
  deleteWide(item: Delete): Promise<void> {
    return this.guarded(item, false, this.deliver(item));
  }

  private async guarded<Reply>(item: Delete, stores: boolean, work: Promise<Reply>): Promise<Reply> {
    const { core, counters, name } = this.space;
    counters.changes++;
    core.life.calls.begin();
    try {
      return await work;
    } catch (error) {
      this.undelivered.add(item, stores && error instanceof RedisUnavailableError ? core.redisTimeout : 0);
      core.events.emit("deletePending", { cache: name, key: item.id, tag: item.tag, error });
      throw error;
    } finally {
      core.life.calls.end();
    }
  }

  private async deliver(item: Delete): Promise<void> {
    const { space } = this;
    const { id, version } = item;
    if (id !== undefined) {
      await this.atHome({ ...item, id }, { send: (entryKey) => this.deleteEntry.callAt(entryKey, version) });
      return;
    }
    const links =
      item.tag === undefined
        ? await clearEntries(space)
        : [(await this.deleteTag.callAt(space.tags.keyPrefix + item.tag))[1]];
    for (const link of links) this.recent.note(link, item);
    this.forget(item);
  }

  private async atHome<Reply>(
    item: Delete & { id: string },
    change: Pick<Change<Reply>, "send" | "prepared">,
  ): Promise<Reply> {
    const { copies, keyPrefix } = this.space;
    const home = keyPrefix + item.id;
    const [reply, link] = await this.inTurn(item.id, change.prepared, () => change.send(home));
    this.recent.note(link, item);
    this.forget(item);
    if (item.copies !== undefined && item.copies > 1) await copies?.dropAll(home, item.copies);
    return reply;
  }

  private inTurn<Result>(
    id: string,
    prepared: Promise<unknown> | undefined,
    send: () => Promise<Result>,
  ): Promise<Result> {
    const before = this.turns.size > 0 ? this.turns.get(id) : undefined;
    if (!before && !prepared) return send();
    const ready = Promise.allSettled([before, prepared]);
    const sent = ready.then(([, own]) =>
      own.status === "rejected" ? Promise.reject(own.reason as Error) : send(),
    );
    const turn: Promise<unknown> = ready.then(() => this.turns.get(id) === turn && this.turns.delete(id));
    this.turns.set(id, turn);
    return sent;
  }

  private remember(id: string): Promise<unknown> {
    return Promise.all([...this.space.filters].map((filter) => filter.remember(id)));
  }

  /** This process need not wait for its own message. */
  forget({ id, tag }: Delete): void {
    for (const memory of this.space.memories) {
      if (id !== undefined) memory.forget(id);
      else if (tag !== undefined) memory.forgetTag(tag);
      else memory.forgetAll();
    }
  }
}
