import type { Config } from "../cache/config";
import type { CacheKey } from "../input/key";
import { acknowledge } from "./acknowledge";
import type { Backlog } from "./backlog";
import type { Hold } from "./hold";
import type { Settings } from "./options";
import { valueOf, type Row } from "./rows";
import type { Suspects } from "./suspects";
import type { PendingChange } from "./types";

/** What a round needs of its flusher. */
export interface Flushing {
  readonly backlog: Backlog;
  readonly config: Config;
  readonly settings: Settings;
  readonly suspects: Suspects;
  /** Failures of single rows since the last success, for which the database may be to blame. */
  outage: number;
  commit(changes: PendingChange<unknown, CacheKey>[]): Promise<void>;
  report(rows: Row[], error: unknown): void;
  /** Waits longer for a higher `level`. Resolves to false if the round should end instead. */
  backOff(level: number): Promise<boolean>;
}

/** After this many single rows in a row have failed, the rest make way for rows that may fare better. */
const MOST_UNEXPLAINED = 3;
/** A row that this process cannot read is left to other processes for this many leases. */
const LEASES_FOR_OTHERS = 6;

/** Flushes the rows of one hold. A batch that fails is halved until the rows at fault stand alone. */
export class Round {
  flushed = 0;
  /** The back-off level for the next round, if a row is left that failed. */
  level: number | undefined;
  private readonly values = new Map<Row, unknown>();
  private readonly settling: Promise<unknown>[] = [];
  private unexplained = 0;

  constructor(
    private readonly flusher: Flushing,
    private readonly hold: Hold,
  ) {}

  async run(): Promise<void> {
    const { hold } = this;
    const parts = this.partsOf([...hold.pending, ...hold.aside].filter(this.readable, this));
    for (let part = parts.shift(); part; part = parts.shift()) {
      if ((await this.attempt(part, parts)) && !hold.lost) continue;
      for (const row of parts.splice(0).flat()) this.track(hold.settle(row, "deferred"));
    }
    await Promise.all(this.settling);
  }

  /** Resolves to whether the round goes on. */
  private async attempt(rows: Row[], parts: Row[][]): Promise<boolean> {
    const { flusher, hold } = this;
    const { suspects } = flusher;
    try {
      await flusher.commit(rows.map(this.changeOf, this));
    } catch (error) {
      flusher.report(rows, error);
      suspects.failed(rows);
      const [first] = rows as [Row];
      const explained = first.failure !== "" || suspects.othersSucceeded(first);
      const half = Math.ceil(rows.length / 2);
      if (rows.length > 1) parts.unshift(rows.slice(0, half), rows.slice(half));
      else this.failedAlone(first, explained, error);
      if (explained) return true;
      return parts.length > 0 && this.unexplained < MOST_UNEXPLAINED && flusher.backOff(flusher.outage);
    }
    suspects.succeeded(rows);
    flusher.outage = this.unexplained = 0;
    if (this.level !== undefined) this.level = 0;
    this.flushed += rows.length;
    this.track(Promise.all(rows.map((row) => acknowledge(flusher.backlog, hold, row))));
    return true;
  }

  private failedAlone(row: Row, explained: boolean, error: unknown): void {
    const { flusher } = this;
    const failures = flusher.suspects.failuresAlone(row);
    if (row.failure !== "" || (explained && failures >= flusher.settings.maxAttempts)) {
      this.track(this.setAside(row, error));
      return;
    }
    if (!explained) this.unexplained++;
    this.level = explained ? Math.max(this.level ?? 0, Math.min(failures - 1, 2)) : ++flusher.outage;
    this.track(this.hold.settle(row, "deferred"));
  }

  private async setAside(row: Row, error: unknown): Promise<void> {
    const { core, name } = this.flusher.config.space;
    this.flusher.suspects.forget(row);
    if ((await this.hold.settle(row, "aside", error)) !== "settled" || this.hold.aside.includes(row)) return;
    core.events.emit("changeSetAside", { cache: name, key: row.id, error });
  }

  /** Batches within the limits, and then one for each row that has failed by itself before. */
  private partsOf(rows: Row[]): Row[][] {
    const { suspects, settings, outage } = this.flusher;
    const batches: Row[][] = [];
    const singles: Row[] = [];
    let bytes = Infinity;
    for (const row of rows) {
      if (row.failure !== "" || suspects.failuresAlone(row) > 0) {
        singles.push(row);
        continue;
      }
      const size = Buffer.byteLength(row.id) + Buffer.byteLength(row.payload);
      if (bytes + size > settings.maxBatchBytes) bytes = 0;
      if (bytes === 0) batches.push([]);
      batches.at(-1)?.push(row);
      bytes += size;
    }
    // Bad rows at the front would otherwise end every round before a good one is reached.
    if (outage > 0) singles.sort((a, b) => suspects.failuresAlone(a) - suspects.failuresAlone(b));
    return [...batches, ...singles.map((row) => [row])];
  }

  private readable(row: Row): boolean {
    const { config, settings } = this.flusher;
    try {
      this.values.set(row, valueOf(row, config, settings.migrate));
      return true;
    } catch (error) {
      const age = config.space.core.topology.owner(0).clock.earliest() - row.version / 1000;
      const abandoned = row.failure !== "" || age > LEASES_FOR_OTHERS * settings.lease;
      this.track(abandoned ? this.setAside(row, error) : this.hold.settle(row, "deferred"));
      return false;
    }
  }

  /** A flush that fails may have changed its values, so each later attempt decodes its own. */
  private changeOf(row: Row): PendingChange<unknown, CacheKey> {
    const { config, settings } = this.flusher;
    const value = this.values.has(row) ? this.values.get(row) : valueOf(row, config, settings.migrate);
    this.values.delete(row);
    const change = { key: row.key, value, deleted: value === undefined, version: row.version };
    return change as PendingChange<unknown, CacheKey>;
  }

  /** A row that Redis did not hear about is still queued, and is flushed again after a pause. */
  private track(work: Promise<unknown>): void {
    const failed = (error: unknown): void => {
      this.level ??= 3;
      this.flusher.report([], error);
    };
    this.settling.push(work.catch(failed));
  }
}
