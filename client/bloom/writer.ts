import { performance } from "node:perf_hooks";
import { setTimeout as pause } from "node:timers/promises";
import { SHARDS } from "../../lua-src/bloom/probes";
import type { Core } from "../core/core";
import { Recent } from "../core/recent";
import { type Debt, Debts, MOST_OWED_PER_SHARD } from "./debts";
import { groupsOf } from "./digests";
import { AddsUndeliveredError } from "./errors";
import type { Shards } from "./shards";

const RETRY_EVERY = 100;
/** More adds than could be owed, within this time, are not remembered one by one. */
const BURST = 10_000;
const CLEARS: readonly Debt[] = Array.from({ length: SHARDS }, (_, shard) => ({
  shard,
  digests: [],
  listedSince: Infinity,
}));

/** Delivers one filter's adds, and goes on with those that fail or that a failover may have lost. */
export class Writer {
  readonly debts = new Debts();
  /** What each acknowledged write leaves owing if its node is replaced. */
  readonly recent: Recent<Debt>;
  private readonly closed = new AbortController();
  private retrying: Promise<void> | undefined;
  private lastError: unknown;
  private inFlight = 0;
  private burst = { since: 0, adds: 0 };

  constructor(
    private readonly core: Core,
    name: string,
    private readonly shards: Shards,
  ) {
    this.recent = new Recent(core, (lost) => {
      for (const debt of lost === "everything" ? CLEARS : lost) this.owe(debt);
    });
    core.life.onClosing(async () => {
      await core.life.calls.idle();
      await this.retrying;
    });
    core.life.onClosed(() => {
      this.closed.abort();
      if (this.debts.any || this.inFlight > 0)
        throw new AddsUndeliveredError(name, { cause: this.lastError });
    });
  }

  /** Resolves to how many of the keys were new. If it rejects, they are owed. */
  async add(shard: number, digests: string[]): Promise<number> {
    this.core.life.calls.begin();
    this.inFlight++;
    try {
      return await this.sendAdd(shard, digests);
    } catch (error) {
      this.lastError = error;
      this.owe({ shard, digests, listedSince: 0 });
      throw error;
    } finally {
      this.inFlight--;
      this.core.life.calls.end();
    }
  }

  private async sendAdd(shard: number, digests: string[]): Promise<number> {
    const { addOne, addGroup, key } = this.shards;
    const [added, link] = await (digests.length === 1 ? addOne : addGroup).callAt(
      key(shard),
      digests.join(""),
    );
    const now = performance.now();
    if (now - this.burst.since > BURST) this.burst = { since: now, adds: 0 };
    this.burst.adds += digests.length;
    const tooMany = this.burst.adds > SHARDS * MOST_OWED_PER_SHARD;
    this.recent.note(link, tooMany ? (CLEARS[shard] as Debt) : { shard, digests, listedSince: 0 });
    return added;
  }

  private async sendClear(shard: number, listedSince: number): Promise<void> {
    const { clear, key } = this.shards;
    const [, link] = await clear.callAt(key(shard), listedSince === Infinity ? undefined : listedSince);
    this.recent.note(link, { shard, digests: [], listedSince });
  }

  private owe(debt: Debt): void {
    this.debts.owe(debt);
    this.retrying ??= this.retry();
  }

  private async retry(): Promise<void> {
    const { signal } = this.closed;
    // The first round does not wait for a timer: until it lands, other processes refuse these keys.
    await Promise.resolve();
    while (this.debts.any && !signal.aborted) {
      const round = this.debts.settle(this.pay);
      this.core.life.track(round);
      await round;
      await this.pauseIfOwing();
    }
    this.retrying = undefined;
  }

  private async pauseIfOwing(): Promise<void> {
    if (this.debts.any)
      await pause(RETRY_EVERY, undefined, { signal: this.closed.signal }).catch(() => undefined);
  }

  private readonly pay = async ({ shard, digests, listedSince }: Debt): Promise<boolean> => {
    const steps: Promise<unknown>[] = groupsOf(digests).map((group) => this.sendAdd(shard, group.digests));
    if (listedSince > 0) steps.push(this.sendClear(shard, listedSince));
    try {
      await Promise.all(steps);
      return true;
    } catch (error) {
      this.lastError = error;
      return false;
    }
  };
}
