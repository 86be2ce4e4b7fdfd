import type { KeyFilter } from "../bloom/filters";
import type { Core } from "../core/core";
import type { OriginGate } from "../origin/gate";
import { localGate } from "../origin/local";
import { entry } from "../scripts/generated/entry";
import type { Operation } from "../scripts/operation";
import { TransientMap } from "../scripts/transient-map";
import type { Copies } from "./copies";
import type { Memory } from "./memory/memory";
import type { Load } from "./read/load";
import type { Read } from "./read/read";
import { Waiters } from "./read/waiters";
import { Counters, type Backlog, type ReadSampler } from "./stats";
import { Tags } from "./tags";
import { Changes } from "./write/changes";

/** The payload of a change that was accepted but that the database does not have yet, if there is one. */
export type PendingLookup = (read: Read) => Promise<string | undefined>;

/**
 * What all caches of one name share within an instance, whatever their options: a change through one must
 * reach the memory, copies and filter of the others.
 */
export class Space {
  /** An entry's key is this and its id, which is the user's key as text. */
  readonly keyPrefix: string;
  readonly channel: string;
  readonly counters = new Counters();
  /** The latest load of each id that took a lease. */
  readonly loads = new TransientMap<string, Load>();
  /** The latest load of each id that runs without a lease. */
  readonly unleased = new Map<string, Load>();
  readonly memories: Memory[] = [];
  readonly filters = new Set<KeyFilter>();
  readonly renew: Operation<[string, number], string>;
  readonly abandon: Operation<[string, number], string>;
  readonly waiters: Waiters;
  readonly tags: Tags;
  readonly changes: Changes;
  /** The way to the origin of the cache that was made last. */
  gate: OriginGate;
  readonly localGate: OriginGate;
  copies: Copies | undefined;
  sampler: ReadSampler | undefined;
  pending: PendingLookup | undefined;
  backlog: (() => Promise<Backlog>) | undefined;

  constructor(
    readonly core: Core,
    readonly name: string,
  ) {
    this.channel = `${core.prefix}e:${name}`;
    this.keyPrefix = `${this.channel}:`;
    this.renew = core.runner.prepare(entry.renew, undefined);
    this.abandon = core.runner.prepare(entry.abandon, { channel: this.channel });
    this.waiters = new Waiters(core, this.channel);
    this.tags = new Tags(core, name);
    this.changes = new Changes(this);
    this.gate = this.localGate = localGate(core, name);
  }
}
