import { PendingChangeError } from "../api/cache";
import { ignore } from "../core/errors";
import { monotonic } from "../core/time";
import type { Argument } from "../scripts/script";
import type { Call } from "../transport/batch";
import type { Link } from "../transport/link";
import type { Operation } from "../transport/operation";
import { ReplayLog } from "../transport/replay-log";
import { scanEverywhere } from "../transport/scan";
import type { Copies } from "./copies";
import { addToFilters, type Definition, type Duties } from "./definition";
import type { MemoryTiers } from "./memory";
import type { Namespace } from "./namespace";
import { PendingDeletes, type Delete } from "./pending-deletes";
import type { Tags } from "./tags";

/** A script's reply, and the node that gave it. */
type Sent = Promise<readonly [unknown, Link]>;

/** The one path of every write and delete. */
export class Changes {
  readonly deletes: PendingDeletes;
  readonly replayLog: ReplayLog<Delete>;

  constructor(
    readonly namespace: Namespace,
    readonly definition: Definition,
    private readonly tags: Tags,
    readonly copies: Copies,
    readonly memories: MemoryTiers,
  ) {
    this.deletes = new PendingDeletes(namespace, memories, (item) => this.sendDelete(item, false));
    this.replayLog = new ReplayLog(namespace.instance, (lost) => {
      for (const item of lost === "everything" ? [{}] : lost) this.deletes.add(item);
    });
  }

  /** Runs a script on the home entry that `standIn` names. See `Call` for the last two arguments. */
  change<Args extends Argument[], Reply>(
    standIn: Delete & { readonly id: string },
    script: Operation<Args, Reply>,
    args: NoInfer<Args>,
    ready?: Promise<unknown>,
    beforeRepeat?: () => void,
  ): Promise<Reply> {
    return new Promise((resolve, reject) =>
      script.send(new Change(this, standIn, true, resolve, reject, args, ready, beforeRepeat)),
    );
  }

  delete(item: Delete, againAfter?: number): Promise<void> {
    if (againAfter !== undefined) this.deletes.addLater(item, againAfter);
    return this.sendDelete(item, true);
  }

  private sendDelete(item: Delete, first: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const { id, tag, version, forgets = false } = item;
      const change = new Change<[Delete["version"]], unknown>(this, item, first, () => resolve(), reject, [
        version,
      ]);
      if (id !== undefined) {
        this.remover(forgets).send(change);
        return;
      }
      const sent =
        tag === undefined
          ? this.clear(forgets)
          : this.tags.delete(tag, (link) => this.replayLog.note(link, item));
      sent.then(([reply, link]) => change.onReply(reply, link), change.onError.bind(change));
    });
  }

  /** The script that forgets versions takes none. */
  private remover(forgets: boolean): Operation<[version?: Delete["version"]], unknown> {
    return forgets ? this.namespace.forget : this.namespace.delete;
  }

  /** A load under way has its lease in its entry's key, so the scan finds and voids that too. */
  private async clear(forgets: boolean): Sent {
    const { instance, entryPrefix } = this.namespace;
    let removing: Promise<unknown> | undefined;
    // Each page is removed while the next is fetched.
    for await (const keys of scanEverywhere(instance.transport.topology, entryPrefix)) {
      await removing;
      (removing = this.remover(forgets).callEach(keys, [])).catch(ignore);
    }
    await removing;
    // No entry has the empty key. Its message empties memory tiers, which may hold what Redis has evicted.
    return this.remover(false).callAt(entryPrefix, []);
  }
}

/**
 * The story of one change, from just before its script is sent. That script voids any load under way, and tells waiters
 * and other processes' memory. `standIn` is the delete that takes its place if it fails or is lost on its `first` try.
 */
class Change<Args extends Argument[], Reply> implements Call<Reply, Args> {
  readonly key: string;
  private readonly assumed: Duties;
  private added: Promise<unknown> | undefined;

  constructor(
    private readonly changes: Changes,
    private readonly standIn: Delete,
    private readonly first: boolean,
    private readonly resolve: (reply: Reply) => void,
    private readonly reject: (error: unknown) => void,
    readonly args: Args,
    readonly ready?: Promise<unknown>,
    readonly beforeRepeat?: () => void,
  ) {
    const { definition, namespace } = changes;
    this.key = namespace.entryPrefix + (standIn.id ?? "");
    if (first) namespace.counters.changes++;
    namespace.instance.life.calls.begin();
    definition.readAhead();
    this.addToFilters((this.assumed = definition.duties));
  }

  private get everywhere(): boolean {
    return this.standIn.id === undefined && this.standIn.tag === undefined;
  }

  onReply(reply: Reply, link: Link): void {
    const { definition, namespace, replayLog, memories } = this.changes;
    const now = monotonic();
    // Replication is asynchronous: if a node fails over soon, the stand-in is sent to its successor.
    if (!this.everywhere) replayLog.note(link, this.standIn, now);
    else
      for (const node of namespace.instance.transport.topology.primaries)
        replayLog.note(node, this.standIn, now);
    memories.forget(this.standIn);
    const confirming = definition.confirm(now);
    if (!confirming && !definition.duties.bindChanges) this.end(reply);
    else this.doDuties(confirming).then(() => this.end(reply), this.onError.bind(this));
  }

  onError(error: unknown): void {
    const { namespace, deletes } = this.changes;
    const { id, tag } = this.standIn;
    if (this.first && !(error instanceof PendingChangeError)) {
      deletes.add(this.standIn);
      namespace.instance.events.emit("deletePending", { cache: namespace.name, key: id, tag, error });
    }
    namespace.instance.life.calls.end();
    this.reject(error);
  }

  /** The row may be new, so filters must let its key pass. They retry by themselves, and a failure is told last. */
  private addToFilters(duties: Duties): void {
    const { id } = this.standIn;
    if (id !== undefined) (this.added = addToFilters(duties, id))?.catch(ignore);
  }

  /** Others may have declared duties. If that cannot be read, the last ones known must do. */
  private async doDuties(confirming: Promise<Error | undefined> | undefined): Promise<void> {
    const { definition, copies } = this.changes;
    const failure = confirming && (await confirming);
    if (failure && !definition.known) throw failure;
    const { duties } = definition;
    if (this.first) definition.checkDuties();
    if (duties !== this.assumed) this.addToFilters(duties);
    // Copies go last, or one could be refilled from the old entry.
    if (duties.copies > 1 && this.standIn.id !== undefined) await copies.dropOf(this.key, duties.copies);
    else if (duties.copies > 1 && this.everywhere) await copies.dropAll();
  }

  private end(reply: Reply): void {
    this.changes.namespace.instance.life.calls.end();
    if (this.added && this.first) this.added.then(() => this.resolve(reply), this.reject);
    else this.resolve(reply);
  }
}
