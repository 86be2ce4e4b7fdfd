import type { WriteBehindStats } from "../api/write-behind";
import type { PayloadReader, PendingChanges, TakeTurn, UpdateBar } from "../contracts";
import { ignore, InvalidArgumentError } from "../core/errors";
import { KeyOrder } from "../core/key-order";
import { MARK } from "../core/keys";
import { monotonic, Pause } from "../core/time";
import { newToken } from "../core/token";
import type { Instance } from "../instance";
import type { BehindOptions } from "./options";
import { valueOfRow, type QueuedRow } from "./rows";
import { BacklogShards } from "./shards";

const POLL_EVERY = 50;
/** How long a writer that has died keeps updates off its key. */
const BAR_FOR = 2400;

/** A flusher, as the rest of write-behind sees it. */
export interface Flushes {
  /** Why its latest flush failed, if it did. */
  readonly failure: unknown;
  expectWork(): void;
  hurry(): void;
}

/** What the write-behind handles of one cache name share within an instance. */
export class Backlog implements PendingChanges {
  readonly shards: BacklogShards;
  /** Of each key's writes. */
  readonly order = new KeyOrder();
  /** The pauses of those who wait for the backlog to empty. */
  private readonly draining = new Set<Pause>();
  private readonly bySchema = new Map<string, Flushes>();
  private readonly migrations = new WeakMap<PayloadReader, BehindOptions["migrate"]>();

  constructor(
    readonly instance: Instance,
    readonly name: string,
    private readonly takeTurn: TakeTurn,
  ) {
    this.shards = new BacklogShards(instance, name);
  }

  get flushers(): Flushes[] {
    return [...this.bySchema.values()];
  }

  addFlusher(schema: string, start: () => Flushes): void {
    if (this.bySchema.has(schema)) {
      throw new InvalidArgumentError(
        `Cache ${this.name} already has a flush: keep the result of writeBehind()`,
      );
    }
    this.bySchema.set(schema, start());
  }

  addMigration(reader: PayloadReader, migrate: BehindOptions["migrate"]): void {
    this.migrations.set(reader, migrate);
  }

  /** Tells this process's flushers that there is work. */
  changed(): void {
    for (const flusher of this.bySchema.values()) flusher.expectWork();
  }

  /** Resolves after `duration`, or sooner if a flusher of this process catches up. */
  async untilCaughtUp(duration: number): Promise<void> {
    const pause = new Pause(this.instance.scheduler, "caller");
    this.draining.add(pause);
    await pause.wait(duration);
    this.draining.delete(pause);
  }

  /** A flusher of this process has flushed all the rows that it found. */
  onCaughtUp(): void {
    for (const pause of this.draining) pause.endWithin(0);
  }

  /** @throws PendingChangeUnreadableError */
  valueFor(reader: PayloadReader, row: QueuedRow): unknown {
    return valueOfRow(row, this.name, reader, this.migrations.get(reader));
  }

  /** @throws PendingChangeUnreadableError */
  payloadFor(reader: PayloadReader, row: QueuedRow): string {
    const value = this.valueFor(reader, row);
    return row.schema === reader.schema ? row.payload : reader.codec.encode(value);
  }

  async find(id: string, reader: PayloadReader, patience: number): Promise<string | undefined> {
    const until = monotonic() + patience;
    for (;;) {
      const row = await this.shards.peek(id);
      if (!row) return undefined;
      try {
        return this.payloadFor(reader, row);
      } catch (error) {
        if (patience === 0) return undefined;
        if (monotonic() >= until) throw error;
      }
      await this.instance.scheduler.sleep(POLL_EVERY);
    }
  }

  async has(id: string): Promise<boolean> {
    return (await this.shards.peek(id)) !== undefined;
  }

  turn(id: string, wait: number): ReturnType<TakeTurn> {
    return this.takeTurn(`${MARK}update:${this.name}:${id}`, wait);
  }

  bar(id: string): UpdateBar {
    const { scheduler, life } = this.instance;
    const [shard, token] = [this.shards.keyOf(id), newToken()];
    const send = (barFor: number): Promise<string> => this.shards.bar.call(shard, id, token, barFor);
    const renewer = scheduler.every(BAR_FOR / 3, () => void send(BAR_FOR).catch(ignore));
    return {
      has: async () => (await send(BAR_FOR)) === "pending",
      lift() {
        renewer.clear();
        life.track(send(0));
      },
    };
  }

  hurry(): void {
    for (const flusher of this.bySchema.values()) flusher.hurry();
  }

  stats(): Promise<WriteBehindStats> {
    return this.shards.stats();
  }
}
