import type { Config } from "../cache/config";
import type { Space } from "../cache/space";
import { EvictionCheck } from "./eviction";
import type { Flusher } from "./flusher";
import { pendingLookup } from "./lookup";
import type { Options } from "./options";
import { Shards } from "./shards";
import { Turns } from "./turns";

const backlogs = new WeakMap<Space, Backlog>();

/** What the write-behind handles of one cache name share within an instance. */
export class Backlog {
  readonly shards: Shards;
  readonly turns: Turns;
  readonly eviction: EvictionCheck;
  /** By schema. */
  readonly flushers = new Map<string, Flusher>();
  readonly migrations = new WeakMap<Config, Options["migrate"]>();

  private constructor(readonly space: Space) {
    this.shards = new Shards(space.core, space.name);
    this.turns = new Turns(space.core.life.calls);
    this.eviction = new EvictionCheck(space.core);
    space.pending = pendingLookup(this.shards, this.migrations);
    space.backlog = () => this.shards.stats();
  }

  static of(space: Space): Backlog {
    const backlog = backlogs.get(space) ?? new Backlog(space);
    backlogs.set(space, backlog);
    return backlog;
  }

  /** Tells this process's flushers that there is work. */
  changed(): void {
    for (const flusher of this.flushers.values()) flusher.expectWork();
  }
}
