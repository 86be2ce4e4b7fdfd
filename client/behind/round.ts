import type { Config } from "../cache/config";
import type { CacheKey } from "../input/key";
import { acknowledge } from "./acknowledge";
import type { Backlog } from "./backlog";
import type { Hold } from "./hold";
import type { Settings } from "./options";
import { halves, partsOf, probeAndRest } from "./parts";
import { valueOf, type Row } from "./rows";
import type { Suspects } from "./suspects";
import type { PendingChange } from "./types";

/** What a round needs of its flusher. */
export interface Flushing {
  readonly backlog: Backlog;
  readonly config: Config;
  readonly settings: Settings;
  readonly suspects: Suspects;
  /** The rounds since the last success that ended with the database apparently down. */
  outage: number;
  commit(changes: PendingChange<unknown, CacheKey>[]): Promise<void>;
  report(rows: Row[], error: unknown): void;
  /** Waits longer for a higher `level`. Resolves to false if the round should end instead. */
  backOff(level: number): Promise<boolean>;
}

/** After this many single rows in a row have failed, the rest make way for rows that may fare better. */
const MOST_PROBES = 3;
/** A row that this process cannot read is left to other processes for this many leases. */
const LEASES_FOR_OTHERS = 6;

/**
 * Flushes the rows of one hold. When a batch fails, single rows probe the database. If it takes one, the rest
 * is halved until the rows at fault stand alone.
 */
export class Round {
  flushed = 0;
  /** The back-off level for the next round, if a row is left that failed. */
  level: number | undefined;
  private readonly values = new Map<Row, unknown>();
  private readonly settling: Promise<unknown>[] = [];
  private probes = 0;

  constructor(
    private readonly flusher: Flushing,
    private readonly hold: Hold,
  ) {}

  async run(): Promise<void> {
    const { hold, flusher } = this;
    const rows = [...hold.pending, ...hold.aside].filter((row) => this.readable(row));
    const parts = partsOf(rows, flusher.settings.maxBatchBytes, flusher.suspects);
    for (let part = parts.shift(); part; part = parts.shift()) {
      if ((await this.attempt(part, parts)) && !hold.lost) continue;
      for (const row of parts.splice(0).flat()) this.track(hold.settle(row, "deferred"));
    }
    await Promise.all(this.settling);
  }

  /** Resolves to whether the round goes on. */
  private async attempt(rows: Row[], parts: Row[][]): Promise<boolean> {
    const { flusher, hold } = this;
    try {
      await flusher.commit(rows.map((row) => this.changeOf(row)));
    } catch (error) {
      return this.failed(rows, error, parts);
    }
    flusher.suspects.succeeded(rows);
    flusher.outage = this.probes = 0;
    this.flushed += rows.length;
    this.track(Promise.all(rows.map((row) => acknowledge(flusher.backlog, hold, row))));
    return true;
  }

  private async failed(rows: Row[], error: unknown, parts: Row[][]): Promise<boolean> {
    const { flusher } = this;
    const { suspects } = flusher;
    flusher.report(rows, error);
    suspects.failed(rows);
    const [first] = rows as [Row];
    const explained = first.failure !== "" || suspects.othersSucceeded(first);
    if (rows.length === 1) this.failedAlone(first, explained, error);
    else parts.unshift(...(explained ? halves(rows) : probeAndRest(rows, this.probes)));
    if (explained) return true;
    if (rows.length === 1) this.probes++;
    if (parts.length > 0 && this.probes < MOST_PROBES && (await flusher.backOff(this.probes))) {
      // The rest of the batch has just failed, so another of its rows tells more than it would.
      const [next = []] = parts;
      if (rows.length === 1 && next.length > 1 && suspects.hasFailed(next[0] as Row)) {
        parts.splice(0, 1, ...probeAndRest(next, this.probes));
      }
      return true;
    }
    this.level = ++flusher.outage + 1;
    return false;
  }

  private failedAlone(row: Row, explained: boolean, error: unknown): void {
    const { flusher } = this;
    const failures = flusher.suspects.failuresAlone(row);
    if (row.failure !== "" || (explained && failures >= flusher.settings.maxAttempts)) {
      this.track(this.setAside(row, error));
      return;
    }
    this.level = Math.max(this.level ?? 0, Math.min(failures - 1, 2));
    this.track(this.hold.settle(row, "deferred"));
  }

  private async setAside(row: Row, error: unknown): Promise<void> {
    const { core, name } = this.flusher.config.space;
    this.flusher.suspects.forget(row);
    if ((await this.hold.settle(row, "aside", error)) !== "settled" || this.hold.aside.includes(row)) return;
    core.events.emit("changeSetAside", { cache: name, key: row.id, error });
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
