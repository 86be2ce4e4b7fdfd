import { isNotFound } from "../../lua-src/entry/record";
import { ignore } from "../core/errors";
import { monotonic } from "../core/time";
import { newToken } from "../core/token";
import type { entry as scripts } from "../scripts/generated/entry";
import type { ArgsOf, ReplyOf } from "../scripts/script";
import type { Call } from "../transport/batch";
import type { Definition } from "./definition";
import { encodeLoaded, type Encoded } from "./handle";
import { asManyAsFit, furtherTags, tagNames, tagPair } from "./labels";
import { noteUnstored, type EarlyTags, type Filler, type Load } from "./load";
import type { Namespace } from "./namespace";
import { tagLife } from "./policy";
import type { Tags, TagWatch } from "./tags";

type Args = ArgsOf<typeof scripts.fill>;
type Reply = ReplyOf<typeof scripts.fill>;

/** The end of a load: its value is tagged, stored and given to its callers. */
export class Fills implements Filler {
  constructor(
    private readonly namespace: Namespace,
    private readonly definition: Definition,
    private readonly tags: Tags,
    /** Told when a value's version has been overtaken, so that it must not be returned. */
    private readonly onOlder: (load: Load) => void,
  ) {}

  /** Read before the load, so that a tag deleted during it kills the entry. Without them nothing can be stored. */
  async earlyTags(load: Load): Promise<EarlyTags | undefined> {
    load.begin();
    const names = tagsToRecord(load);
    const { policy } = load.leader;
    const keepFor = tagLife(policy);
    const label = names.length > 0 ? this.tags.label(names, keepFor) : "";
    return Promise.all([label, policy.tagsOf && this.tags.watch(keepFor)]).then(
      ([label, watch]) => ({ label, watch }),
      () => load.giveUpLease(),
    );
  }

  /** Stores the value if the lease still holds, and answers the callers. `pending`: it is a write-behind change. */
  fill(load: Load, value: unknown, pending: boolean): void {
    if (!load.wants(value)) return;
    const { leader } = load;
    const { handle, policy } = leader;
    let encoded: Encoded;
    let named: readonly string[];
    try {
      encoded = leader.runInAsyncScope(encodeLoaded, undefined, handle, policy, value);
      this.definition.checkPayload(encoded.payload);
      named = leader.tagsOfValue(value);
    } catch (error) {
      load.fail(error, true);
      return;
    }
    leader.written = encoded.written;
    if (encoded.refusal) this.namespace.noteRefusedFill(leader.id, encoded.refusal);
    if (isNotFound(encoded.payload) && !leader.isSpotCheck) this.namespace.counters.notFoundLoads++;
    const storable = encoded.ttl > 0 && !load.skipped;
    if (!storable) load.giveUpLease();
    // Without a lease nothing is stored, but the fill still tells whether a version has been overtaken.
    const away = storable && handle.memory?.standsIn === true;
    if (load.lease === undefined && (encoded.version === undefined || policy.alone || away)) {
      if (away && !policy.alone && !this.definition.duties.pendingChanges) keepLocally(load, encoded, named);
      else load.succeed(encoded.payload, undefined, 0);
      return;
    }
    const label = load.earlyTags?.label;
    const watch = load.earlyTags?.watch;
    if (!watch || load.lease === undefined) this.store(load, encoded, label, pending);
    else
      this.lateTags(load, label ?? "", named, watch, encoded.ttl).then(
        (tags) => this.store(load, encoded, tags, pending),
        (error: unknown) => load.fail(error),
      );
  }

  private async lateTags(
    load: Load,
    label: string,
    named: readonly string[],
    watch: TagWatch,
    ttl: number,
  ): Promise<string | undefined> {
    const { id, policy } = load.leader;
    const names = furtherTags(label, named);
    load.explainWait("Redis has not answered for its tags");
    if (names instanceof Error) this.namespace.noteRefusedFill(id, names);
    else {
      const tags = await this.tags.addLate(label, names, watch, tagLife(policy, ttl)).catch(ignore);
      if (tags !== undefined) return tags;
    }
    load.giveUpLease();
    return undefined;
  }

  private store(load: Load, encoded: Encoded, tags: string | undefined, pending: boolean): void {
    const { handle, policy } = load.leader;
    load.explainWait("Redis has not answered its fill");
    if (tags && typeof policy.ttl !== "number") this.tags.extend(tags, tagLife(policy, encoded.ttl));
    // A pending change is the latest word on its row, whatever its version.
    const storing = new Storing(load, encoded, tags, pending ? undefined : this.onOlder);
    this.namespace.operations(handle.schema, policy).fill.send(storing);
  }
}

/** A fill on its way. */
class Storing implements Call<Reply, Args> {
  readonly key: string;
  readonly args: Args;
  private readonly payload: string;
  /** Redis counts the entry's life from a whole millisecond, which may have begun before the fill was sent. */
  private readonly filledFrom: number;

  constructor(
    private readonly load: Load,
    { payload, ttl, version }: Encoded,
    private readonly tags: string | undefined,
    private readonly onOlder: ((load: Load) => void) | undefined,
  ) {
    const { leader, lease } = load;
    this.key = leader.entryKey;
    this.args =
      lease === undefined ? [newToken(), "0", 1, version, undefined] : [lease, payload, ttl, version, tags];
    this.payload = payload;
    this.filledFrom = leader.handle.memory ? monotonic() - 1 : 0;
  }

  onReply(reply: Reply): void {
    const { load, payload, tags } = this;
    const shareToKeep = (!isNotFound(payload) && load.leader.policy.refreshAhead) || 1;
    if (typeof reply === "number") load.succeed(payload, tags, this.filledFrom + reply * shareToKeep);
    else if (reply === "lost") load.succeed(payload, tags, 0);
    else if (this.onOlder) this.onOlder(load);
    else this.endUnstored();
  }

  onError(error: Error): void {
    noteUnstored(this.load.leader, this.load.callers, error);
    this.endUnstored();
  }

  private endUnstored(): void {
    this.load.giveUpLease();
    this.load.succeed(this.payload, this.tags, 0);
  }
}

/** While Redis is away, memory keeps the value. Its tags need no tokens, only this process's deletes. */
function keepLocally(load: Load, { payload, ttl }: Encoded, named: readonly string[]): void {
  const { policy, tags } = load.leader;
  const life = isNotFound(payload) ? Math.min(ttl, policy.notFoundTtl) : ttl;
  const label = [...tags, ...load.callers.flatMap((read) => read.tags), ...named];
  const pairs = [...new Set(label)].map((name) => tagPair(name, "")).join("&");
  load.succeed(payload, pairs, monotonic() + life * (1 - policy.jitter * Math.random()));
}

/** The tags of all its callers, and those of an entry that lacked theirs: or two readers would undo each other's entries. */
function tagsToRecord({ leader, callers }: Load): readonly string[] {
  const { ignored } = leader;
  const names = new Set(leader.tags);
  for (const read of callers) if (read !== leader) for (const name of read.tags) names.add(name);
  if (ignored && leader.lackedTags) for (const name of tagNames(ignored.tags)) names.add(name);
  return asManyAsFit(names);
}
