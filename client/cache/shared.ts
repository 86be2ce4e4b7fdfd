import { filterDuty, JSON_DUTY, PENDING_DUTY } from "../../lua-src/definition/record";
import { readEntry } from "../../lua-src/entry/record";
import type { CacheStats, Counters } from "../api/cache";
import type { Loader } from "../api/cache-options";
import type { OriginStats } from "../api/origin";
import { DEFAULT_CODEC } from "../codec/payload";
import type {
  CacheAccess,
  CacheFeatures,
  CacheView,
  OriginGate,
  PendingChanges,
  ReadSampler,
} from "../contracts";
import type { AnyKey } from "../core/keys";
import type { Instance } from "../instance";
import { Changes } from "./change";
import { Copies } from "./copies";
import { addToFilters, Definition } from "./definition";
import { encode, type Handle, type HandleOptions } from "./handle";
import type { Heartbeat } from "./heartbeat";
import type { ReadParts } from "./hit";
import { loadAlone } from "./loader";
import { MemoryTiers } from "./memory";
import { Misses } from "./miss";
import { Namespace } from "./namespace";
import type { PendingDeletes } from "./pending-deletes";
import type { TaggedCaches } from "./tagged-caches";
import { Tags } from "./tags";
import { refusedInTransaction, type Transactions } from "./transaction";
import { Writes } from "./writes";

/** What the caches of one instance have in common. */
export interface CacheHost {
  readonly instance: Instance;
  readonly features: CacheFeatures;
  readonly heartbeat: () => Heartbeat;
  readonly tagged: TaggedCaches;
  readonly transactions: Transactions;
}

/**
 * What all handles of one name share within an instance, whatever their options: the counts, the union of their
 * duties and, for each schema, the loads and the memory. What each keeps to itself is in `handle.ts`.
 */
export class SharedCache implements ReadParts, CacheView {
  readonly namespace: Namespace;
  readonly definition: Definition;
  readonly tags: Tags;
  readonly copies: Copies;
  readonly changes: Changes;
  readonly deletes: PendingDeletes;
  readonly writes: Writes;
  readonly misses: Misses;
  readonly sampler: ReadSampler | undefined;
  private readonly memories: MemoryTiers;
  private readonly localGate: OriginGate;
  /** That of the handle opened last, for the name's `stats`. */
  private latestGate: OriginGate;

  constructor({ instance, features, heartbeat, tagged }: CacheHost, name: string) {
    const namespace = (this.namespace = new Namespace(instance, name));
    const definition = (this.definition = new Definition(namespace, features));
    this.tags = new Tags(namespace, tagged);
    this.copies = new Copies(namespace);
    this.memories = new MemoryTiers(namespace, heartbeat);
    this.changes = new Changes(namespace, definition, this.tags, this.copies, this.memories);
    this.deletes = this.changes.deletes;
    this.writes = new Writes(namespace, definition, this.changes, this.tags);
    this.misses = new Misses(namespace, definition, this.tags, this.deletes, (id) =>
      this.writes.isWriting(id),
    );
    this.latestGate = this.localGate = features.localGate(name);
    this.sampler = features.watch(this);
  }

  open(options: HandleOptions): Handle {
    const { schema, gate = this.localGate, memory, copies, filter } = options;
    if (copies) this.definition.declare(copies.duty);
    if (options.plainJson) this.definition.declare(JSON_DUTY);
    if (filter) this.definition.declare(filterDuty(filter.name), filter);
    this.latestGate = gate;
    return {
      ...options,
      namespace: this.namespace,
      gate,
      memory: memory && this.memories.open(schema, memory),
    };
  }

  get name(): string {
    return this.namespace.name;
  }

  get counters(): Counters {
    return this.namespace.counters;
  }

  get hasMemory(): boolean {
    return this.memories.any;
  }

  get hasCopies(): boolean {
    return this.definition.duties.copies > 1;
  }

  get loading(): boolean {
    return this.misses.loading;
  }

  loaderStarts(): number[] {
    return this.misses.loaderStarts();
  }

  get ownCeiling(): OriginStats | undefined {
    return this.latestGate === this.localGate ? this.localGate.stats() : undefined;
  }

  get pendingChanges(): PendingChanges | undefined {
    return this.definition.duties.pendingChanges;
  }

  stats(gate = this.latestGate): CacheStats {
    const { counters } = this;
    return Object.assign({}, counters, {
      loadsPerMissedKey: counters.loads / Math.max(counters.missedKeys, 1),
      pendingDeletes: this.deletes.size,
      memoryEntries: this.memories.entries,
      origin: gate.stats(),
    });
  }
}

/** One handle, as write-behind may use it. */
export function accessTo(
  { namespace, definition, changes, writes }: SharedCache,
  handle: Handle,
  { transactions, features }: CacheHost,
): CacheAccess {
  const { name, entryPrefix, instance } = namespace;
  const { policy } = handle;
  // For its callbacks, or to refuse a payload that a codec of the user's cannot read back.
  const needsValue =
    typeof policy.ttl !== "number" ||
    (policy.tagsOf ?? handle.versionOf) !== undefined ||
    handle.codec !== DEFAULT_CODEC;
  return {
    name,
    reader: handle,
    loadTimeout: policy.loadTimeout,
    yieldPermit: features.yieldPermit,
    inForce: () => definition.untilInForce(PENDING_DUTY),
    load: (key, loader) => loadAlone(handle, key, loader as Loader<unknown, AnyKey>),
    payloadOf(key, value) {
      if (transactions.current) throw refusedInTransaction("Write-behind", "Write after it has ended");
      policy.tags?.(key);
      policy.tagsOf?.(value, key);
      const { payload } = encode(handle, policy, value);
      definition.checkPayload(payload);
      return payload;
    },
    async writeThrough(key, payload, queue) {
      // Decoded afresh, since the caller may have changed its object by now.
      const value = needsValue ? handle.codec.decode(payload) : undefined;
      await definition.untilInForce(PENDING_DUTY);
      const writer = async (): Promise<unknown> => {
        // The cache may have turned out to be plain JSON since `payloadOf`.
        definition.checkPayload(payload);
        await queue();
        return value;
      };
      await writes.writeThrough(handle, policy, key, writer, payload);
    },
    async stored(id) {
      const [record, { notBefore }] = await instance.transport.get.callAt(entryPrefix + id, []);
      return { entry: record === null ? undefined : readEntry(record), notBefore };
    },
    addToFilters: (id) => addToFilters(definition.duties, id),
    delete: (id) => changes.delete({ id }),
  };
}
