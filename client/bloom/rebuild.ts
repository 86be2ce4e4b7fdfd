import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../core/core";
import { ClosedError, RedisUnavailableError } from "../errors";
import { RebuildInterruptedError } from "./errors";
import { Listing } from "./listing";
import { REBUILD_LEASE, type Shards } from "./shards";
import type { Size } from "./sizing";
import type { BloomSource, RebuildOptions, RebuildProgress } from "./types";
import type { Writer } from "./writer";

/** What `bloom.begin` replied. */
type Begun = [epoch: number, listedAt: number];

const BLOCKS_PER_MERGE = 32;
/** Other clients' commands wait behind this many of a rebuild's. */
const SHARDS_AT_ONCE = 2;
const RETRIES = 20;
const RETRY_PAUSE = 250;

/** A listing can take minutes, so a short outage at its end is waited out. */
async function persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (retries === RETRIES || !(error instanceof RedisUnavailableError)) throw error;
      await sleep(RETRY_PAUSE);
    }
  }
}

/** One rebuild: begin on every shard, read the keys into bits in this process, then merge those into Redis. */
export class Rebuild {
  /** The shards on which this rebuild has begun and not ended. */
  private readonly open = new Map<number, Begun>();
  private readonly stopper = new AbortController();

  constructor(
    private readonly core: Core,
    private readonly name: string,
    private readonly size: Size,
    private readonly shards: Shards,
    private readonly writer: Writer,
  ) {}

  async run(source: BloomSource, { onProgress, signal }: RebuildOptions): Promise<RebuildProgress> {
    signal?.throwIfAborted();
    const abort = (): void => {
      this.stopper.abort(signal?.reason);
    };
    signal?.addEventListener("abort", abort);
    const renewal = setInterval(this.renew, REBUILD_LEASE / 6).unref();
    const work = this.build(source, onProgress).catch(this.abandon);
    const forget = this.core.life.onClosing(async () => {
      this.stopper.abort(new ClosedError());
      await work.catch(() => undefined);
    });
    try {
      return await work;
    } finally {
      clearInterval(renewal);
      signal?.removeEventListener("abort", abort);
      forget();
    }
  }

  private async build(
    source: BloomSource,
    onProgress: RebuildOptions["onProgress"],
  ): Promise<RebuildProgress> {
    const { all, begin, key } = this.shards;
    const stop = this.stopper.signal;
    const listing = new Listing(this.size);
    await this.forEach(all, async (shard) => {
      stop.throwIfAborted();
      this.open.set(shard, await begin.call(key(shard)));
    });
    stop.throwIfAborted();
    await new Promise<void>((resolve, reject) => {
      // A source that hangs must not hold up an abort.
      stop.addEventListener("abort", () => {
        reject(stop.reason as Error);
      });
      listing.read(source, stop, onProgress).then(resolve, reject);
    });
    await this.forEach([...this.open], ([shard, begun]) => this.upload(shard, begun, listing));
    if (this.open.size > 0) throw new RebuildInterruptedError(this.name, this.open.size, all.length);
    return { keys: listing.keys };
  }

  private async upload(shard: number, begun: Begun, listing: Listing): Promise<void> {
    const { merge, key } = this.shards;
    for (let first = 0; ; first += BLOCKS_PER_MERGE) {
      const bits = listing.part(shard, first, BLOCKS_PER_MERGE);
      const [outcome, link] = await persist(() => {
        this.stopper.signal.throwIfAborted();
        return merge.callAt(key(shard), ...begun, first, bits);
      });
      if (outcome === "merged") continue;
      if (outcome === "lost") return;
      // The bits that a failover brings back may lack keys that only this listing had.
      this.writer.recent.note(link, { shard, digests: [], listedSince: begun[1] });
      this.open.delete(shard);
      return;
    }
  }

  private readonly renew = (): void => {
    const { renew, key } = this.shards;
    // A renewal that fails is made up for by the next, or shows as a lost shard at the end.
    for (const [shard, [epoch]] of this.open) renew.call(key(shard), epoch).catch(() => undefined);
  };

  private readonly abandon = async (error: unknown): Promise<never> => {
    const { abandon, key } = this.shards;
    // What cannot be freed now expires with its lease.
    await this.forEach([...this.open], ([shard, [epoch]]) =>
      abandon.call(key(shard), epoch).catch(() => undefined),
    );
    throw error;
  };

  /** Stops at the first failure, but only rejects once no step is running. */
  private async forEach<Item>(items: readonly Item[], step: (item: Item) => Promise<unknown>): Promise<void> {
    for (let at = 0; at < items.length; at += SHARDS_AT_ONCE) {
      const steps = items.slice(at, at + SHARDS_AT_ONCE).map(step);
      await Promise.allSettled(steps);
      await Promise.all(steps);
    }
  }
}
