import { performance } from "node:perf_hooks";
import { LRUCache } from "lru-cache";
import { isNotFound } from "../../../lua-src/entry/record";
import type { PayloadCodec } from "../../codec/codec";
import { share } from "../../codec/share";
import { checkInteger, checkOptions } from "../../input/options";
import type { Subscriber } from "../../scripts/messages";
import { TransientMap } from "../../scripts/transient-map";
import type { MemoryOptions } from "../options";
import type { Space } from "../space";
import { tagPairs } from "../tags";
import { Heartbeat } from "./heartbeat";

/** A value in memory. It is decoded at its first hit, so that keys read only once cost little. */
class Held {
  private settled: Promise<unknown> | undefined;
  private make: (() => unknown) | undefined;

  constructor(
    private payload: string,
    private readonly codec: PayloadCodec<unknown>,
    readonly notFound: boolean,
    readonly until: number,
    readonly tags: readonly string[],
  ) {}

  answer(): Promise<unknown> {
    if (this.settled) return this.settled;
    if (this.make) return Promise.resolve(this.make());
    const make = (this.make = share(this.payload, this.codec));
    const value = make();
    this.payload = "";
    // A value that is frozen whole is the same for every caller, and so can its promise be.
    if (Object.isFrozen(value) && value === make()) this.settled = Promise.resolve(value);
    return Promise.resolve(value);
  }
}

/** Set before a key is read from Redis, because a change's message can overtake the reply that it outdates. */
export interface Mark {
  keep(payload: string, tags: string, freshFor: number): void;
  release(): void;
}

const OVERHEAD = 100;

/** The tier inside the process. It serves only while the heartbeat proves that it hears every change. */
export class Memory implements Subscriber {
  private readonly held: LRUCache<string, Held>;
  private readonly byTag = new Map<string, Set<string>>();
  private readonly marks = new TransientMap<string, { readers: number }>();
  private readonly heartbeat: Heartbeat;
  private tagDeletes = 0;
  private subscribed = false;

  /** Caches of one name that would hold the same values share a tier. */
  static of(
    space: Space,
    options: MemoryOptions,
    schema: string,
    given: unknown,
    codec: PayloadCodec<unknown>,
  ): Memory {
    checkOptions(options, ["maxEntries", "maxBytes"], "memory");
    const maxBytes = checkInteger(
      options.maxBytes ?? 64 * 2 ** 20,
      "memory.maxBytes",
      1,
      Number.MAX_SAFE_INTEGER,
    );
    const byBytes = Math.min(Math.ceil(maxBytes / OVERHEAD), 1_000_000);
    const usual = options.maxBytes === undefined ? 10_000 : byBytes;
    const maxEntries = checkInteger(options.maxEntries ?? usual, "memory.maxEntries", 1, 10_000_000);
    const kind = [maxEntries, maxBytes, schema, given];
    const same = space.memories.find((memory) => memory.kind.every((part, at) => part === kind[at]));
    return same ?? new Memory(space, kind, codec, maxEntries, maxBytes);
  }

  private constructor(
    private readonly space: Space,
    private readonly kind: readonly unknown[],
    private readonly codec: PayloadCodec<unknown>,
    max: number,
    maxSize: number,
  ) {
    this.held = new LRUCache({ max, maxSize, dispose: this.unindex.bind(this) });
    this.heartbeat = Heartbeat.of(space.core);
    this.heartbeat.watch(this.forgetAll.bind(this));
    space.core.messages.subscribe(space.channel, this);
    space.memories.push(this);
  }

  get size(): number {
    return this.held.size;
  }

  get(id: string): Held | undefined {
    const held = this.held.get(id);
    if (!held) return undefined;
    const now = performance.now();
    if (now >= held.until || !this.heartbeat.trusted(now)) return undefined;
    this.space.counters.memoryHits++;
    if (held.notFound) this.space.counters.notFoundHits++;
    return held;
  }

  mark(id: string): Mark | undefined {
    if (!this.subscribed) return undefined;
    const { marks, tagDeletes } = this;
    const mark = marks.get(id) ?? { readers: 0 };
    if (mark.readers++ === 0) marks.set(id, mark);
    return {
      keep: (payload, tags, freshFor) => {
        if (freshFor <= 0 || marks.get(id) !== mark || (tags !== "" && tagDeletes !== this.tagDeletes))
          return;
        // The others who read under this mark would only store the same again.
        marks.delete(id);
        this.keep(id, payload, tags, freshFor);
      },
      release: () => {
        if (--mark.readers === 0 && marks.get(id) === mark) marks.delete(id);
      },
    };
  }

  forget(id: string): void {
    this.marks.delete(id);
    this.held.delete(id);
  }

  forgetTag(tag: string): void {
    this.tagDeletes++;
    for (const id of [...(this.byTag.get(tag) ?? [])]) this.held.delete(id);
  }

  forgetAll(): void {
    this.marks.clear();
    if (this.held.size > 0) this.held.clear();
  }

  /** A message is the key that changed: an entry's, a tag's, or the bare prefix for the whole cache. */
  onMessage(key: string): void {
    const { keyPrefix, tags } = this.space;
    if (key === keyPrefix) this.forgetAll();
    else if (key.startsWith(keyPrefix)) this.forget(key.slice(keyPrefix.length));
    else if (key.startsWith(tags.keyPrefix)) this.forgetTag(key.slice(tags.keyPrefix.length));
  }

  onSubscribed(): void {
    this.subscribed = true;
    this.forgetAll();
  }

  private keep(id: string, payload: string, label: string, freshFor: number): void {
    const tags = tagPairs(label).map(([name]) => name);
    const held = new Held(payload, this.codec, isNotFound(payload), performance.now() + freshFor, tags);
    this.held.set(id, held, { size: Buffer.byteLength(payload) + id.length + OVERHEAD });
    if (tags.length === 0 || !this.held.has(id)) return;
    for (const tag of tags) this.byTag.set(tag, (this.byTag.get(tag) ?? new Set()).add(id));
  }

  private unindex({ tags }: Held, id: string): void {
    for (const tag of tags) {
      const ids = this.byTag.get(tag);
      if (ids?.delete(id) && ids.size === 0) this.byTag.delete(tag);
    }
  }
}
