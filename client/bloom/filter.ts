import { shardOf } from "../../lua-src/bloom/probes";
import type { Core } from "../core/core";
import { type CacheKey, keyText } from "../input/key";
import { checkFunction, checkOptions, checkSignal } from "../input/options";
import { digestOf, forEachGroup, idsOf } from "./digests";
import { Gauge } from "./gauge";
import { checkSource } from "./listing";
import type { FilterSettings } from "./options";
import { Rebuild } from "./rebuild";
import { Shards } from "./shards";
import type {
  BloomFilter,
  BloomInfo,
  BloomSource,
  KeyFilter,
  RebuildOptions,
  RebuildProgress,
} from "./types";
import { Writer } from "./writer";

export class Filter implements BloomFilter, KeyFilter {
  private readonly shards: Shards;
  private readonly writer: Writer;
  private readonly gauge: Gauge;

  constructor(
    private readonly core: Core,
    readonly name: string,
    readonly settings: FilterSettings,
  ) {
    this.shards = new Shards(core, name, settings);
    this.writer = new Writer(core, name, this.shards);
    this.gauge = new Gauge(core, name, settings.capacity, this.shards);
  }

  mayHold(id: string): Promise<boolean> {
    const digest = digestOf(id);
    const { debts } = this.writer;
    if (debts.covers(digest)) return Promise.resolve(true);
    return new Promise((resolve) => {
      this.shards.hasOne.send({
        key: this.shards.key(shardOf(digest)),
        args: [digest],
        // Debts are asked again, since this lookup may have been the first to reach a new primary.
        onReply: (answer) => {
          resolve(answer !== "0" || debts.covers(digest));
        },
        onError: () => {
          resolve(true);
        },
      });
    });
  }

  async remember(id: string): Promise<void> {
    const digest = digestOf(id);
    this.gauge.countAdded(await this.writer.add(shardOf(digest), [digest]));
  }

  async has(key: CacheKey): Promise<boolean> {
    this.core.life.checkOpen();
    return this.mayHold(keyText(key));
  }

  async add(key: CacheKey): Promise<void> {
    this.core.life.checkOpen();
    await this.remember(keyText(key));
  }

  async hasMany(keys: Iterable<CacheKey>): Promise<boolean[]> {
    this.core.life.checkOpen();
    const ids = idsOf(keys);
    const { debts } = this.writer;
    const answers = ids.map(() => true);
    await forEachGroup(ids, async ({ shard, digests, places }) => {
      const owed = digests.map((digest) => debts.covers(digest));
      const reply = await this.shards.hasGroup.call(this.shards.key(shard), digests.join("")).catch(() => "");
      digests.forEach((digest, at) => {
        if (reply[at] === "0" && !owed[at] && !debts.covers(digest)) answers[places[at] as number] = false;
      });
    });
    return answers;
  }

  async addMany(keys: Iterable<CacheKey>): Promise<void> {
    const { life } = this.core;
    life.checkOpen();
    let failure: Error | undefined;
    let added = 0;
    // A failure does not end the loop: each key must land or be owed.
    const work = forEachGroup(idsOf(keys), async ({ shard, digests }) => {
      try {
        const fresh = await this.writer.add(shard, digests);
        added += fresh;
      } catch (error) {
        failure ??= error as Error;
      }
    });
    life.calls.track(work);
    await work;
    this.gauge.countAdded(added);
    if (failure) throw failure;
  }

  async rebuild(source: BloomSource, options?: RebuildOptions): Promise<RebuildProgress> {
    this.core.life.checkOpen();
    checkSource(source);
    checkOptions(options, ["onProgress", "signal"], "rebuild()");
    if (options?.onProgress !== undefined) checkFunction(options.onProgress, "onProgress");
    checkSignal(options?.signal);
    const rebuild = new Rebuild(this.core, this.name, this.settings.size, this.shards, this.writer);
    const done = await rebuild.run(source, options ?? {});
    await this.gauge.readAfterRebuild();
    return done;
  }

  async info(): Promise<BloomInfo> {
    this.core.life.checkOpen();
    return this.gauge.read();
  }
}
