import { FlushTimeoutError, type PendingChange } from "../api/write-behind";
import type { CacheAccess } from "../contracts";
import { isolated } from "../core/context";
import { ClosedError, RedisUnavailableError } from "../core/errors";
import type { CacheKey } from "../core/input";
import { backOff, monotonic, Pause } from "../core/time";
import type { Backlog, Flushes } from "./backlog";
import { flushScripts, ShardLeases, type FlushScripts } from "./leases";
import type { BehindSettings } from "./options";
import { Round, type Flushing } from "./round";
import type { QueuedRow } from "./rows";
import { BACKLOG_SHARDS, type ShardState } from "./shards";
import { Suspects } from "./suspects";

const IDLE_POLL = 1000;
const FIRST_BACK_OFF = 50;
const LONGEST_BACK_OFF = 5000;
/** No round starts later than this into `close()`, which would cut it off with its leases held. */
const CLOSING_TAKES = 1500;

/** This process's flusher for one cache: rounds, and the pauses between them. */
export class Flusher implements Flushing, Flushes {
  readonly suspects = new Suspects();
  outage = 0;
  /** Why the latest flush failed, if it did. */
  failure: unknown;
  private readonly scripts: FlushScripts;
  private readonly rest: Pause;
  private readonly penalty: Pause;
  private firstShard = Math.floor(Math.random() * BACKLOG_SHARDS);
  /** This process's changes since the last round began. */
  private expected = 0;
  private stopAt = Infinity;
  private committing: AbortController | undefined;

  constructor(
    readonly backlog: Backlog,
    readonly cache: CacheAccess,
    readonly settings: BehindSettings,
    private readonly flush: NonNullable<BehindSettings["flush"]>,
  ) {
    const { life, scheduler } = backlog.instance;
    this.rest = new Pause(scheduler, "nobody");
    this.penalty = new Pause(scheduler);
    this.scripts = flushScripts(backlog.instance, settings);
    const running = isolated(() => this.run());
    life.onClosing(async () => {
      await backlog.order.ended();
      this.stopAt = monotonic() + CLOSING_TAKES;
      this.penalty.endWithin(0);
      this.hurry();
      await running;
    });
    life.onClosed(() => {
      this.stopAt = 0;
      this.committing?.abort(new ClosedError());
    });
  }

  /** `idle()` waits from here until a round has seen the work. */
  expectWork(): void {
    if (this.stopAt < Infinity) return;
    if (++this.expected === 1) {
      this.backlog.instance.life.begin();
      this.rest.endWithin(this.settings.flushEvery);
    }
    if (this.expected === this.settings.maxBatchSize) this.hurry();
  }

  hurry(): void {
    this.rest.endWithin(0);
  }

  async commit(changes: PendingChange<unknown, CacheKey>[]): Promise<void> {
    if (this.stopAt === 0) throw new ClosedError();
    const { flushTimeout } = this.settings;
    const controller = (this.committing = new AbortController());
    const { signal } = controller;
    const { instance, name } = this.backlog;
    const timer = instance.scheduler.after(flushTimeout, () =>
      controller.abort(new FlushTimeoutError(name, flushTimeout)),
    );
    try {
      await new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => {
          reject(signal.reason as Error);
        });
        Promise.resolve(this.flush(changes, { signal })).then(resolve, reject);
      });
      this.failure = undefined;
    } finally {
      timer.clear();
      this.committing = undefined;
    }
  }

  report(rows: QueuedRow[], error: unknown): void {
    const { instance, name } = this.backlog;
    // An outage of Redis has an event of its own.
    if (error instanceof ClosedError || (rows.length === 0 && error instanceof RedisUnavailableError)) return;
    this.failure = error;
    instance.events.emit("flushFailed", { cache: name, keys: rows.map((row) => row.id), error });
  }

  async backOff(level: number): Promise<boolean> {
    // While closing there is no time to wait, but a bad row must still not hold back the rest.
    if (this.stopAt < Infinity) return monotonic() < this.stopAt;
    await this.penalty.wait(backOff(level, FIRST_BACK_OFF, LONGEST_BACK_OFF));
    return true;
  }

  private async run(): Promise<void> {
    const { life } = this.backlog.instance;
    const { flushEvery, maxBatchSize } = this.settings;
    let quiet = flushEvery;
    await this.rest.wait(flushEvery);
    while (monotonic() < this.stopAt) {
      const [last, expected] = [this.stopAt < Infinity, this.expected > 0];
      this.expected = 0;
      const { level, more, busy } = await this.round();
      if (more && expected) this.expectWork();
      if (expected) life.end();
      if (last && !more) break;
      quiet = busy || this.expected > 0 ? flushEvery : Math.max(Math.min(quiet * 2, IDLE_POLL), flushEvery);
      if (level !== undefined) await this.backOff(level);
      else if (!more && this.expected < maxBatchSize && this.stopAt === Infinity) await this.rest.wait(quiet);
    }
    if (this.expected > 0) life.end();
  }

  private async round(): Promise<{ level?: number | undefined; more: boolean; busy: boolean }> {
    const due = await this.dueShards();
    if (due.length === 0) return { more: false, busy: false };
    const leases = new ShardLeases(this.scripts, this.settings, this.backlog.instance.scheduler);
    const round = new Round(this, leases);
    await leases.take(due, this.report.bind(this, []));
    await round.run();
    await leases.release();
    if (round.flushed > 0 && !leases.full) this.backlog.onCaughtUp();
    return { level: round.level, more: leases.full && round.flushed > 0, busy: true };
  }

  /** The free shards that have work, starting from another one each time so that none starves. */
  private async dueShards(): Promise<ShardState[]> {
    const { shards } = this.backlog;
    const keys = [...shards.keys.slice(this.firstShard), ...shards.keys.slice(0, this.firstShard)];
    this.firstShard = (this.firstShard + 1) % BACKLOG_SHARDS;
    const states = await Promise.all(
      keys.map((key) => shards.inspect(key).catch(this.report.bind(this, []))),
    );
    return states.filter(
      (state): state is ShardState =>
        state?.leaseLeft === 0 && (state.pending > 0 || state.asideFor >= this.settings.retrySetAsideEvery),
    );
  }
}
