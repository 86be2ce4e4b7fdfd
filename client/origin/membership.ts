import { performance } from "node:perf_hooks";
import { EVERYONE } from "../../lua-src/origin/terms";
import type { Core } from "../core/core";
import { newToken } from "../core/token";
import { origin as scripts } from "../scripts/generated/origin";
import { Alarm } from "./alarm";
import type { Limits } from "./options";

export type Report = [holding: number, wanted: number, starts: number, remembered: number];
export type Renewal = [
  permits: number,
  members: number,
  share: number,
  contended: number,
  starts: number,
  wait: number,
];

export interface Reporter {
  report(now: number): Report;
  /** `undefined`: Redis did not answer, or refused. */
  onRenewal(renewal: Renewal | undefined, askedAt: number): void;
  /** How long after the last report the next is due. `woken`: there is news in Redis. */
  pause(woken: boolean): number;
}

/** This process's conversation with an origin's record: one report at a time, as often as the reporter asks. */
export class Membership {
  private readonly id = newToken();
  private readonly key: string;
  private readonly renewal;
  private readonly alarm = new Alarm(this.renewIfDue.bind(this));
  private reports = 0;
  private askedAt = -Infinity;
  private asking = false;
  private woken = false;
  private ended = false;
  /** Reasons to distrust the record, and how many of them Redis has been told of. */
  private doubts = 0;
  private doubtsSent = 0;
  private doubtsTold = 0;

  constructor(
    private readonly core: Core,
    name: string,
    { concurrency, spacing }: Limits,
    private readonly reporter: Reporter,
  ) {
    const channel = (this.key = `${core.prefix}o:${name}`);
    // Read as the command is sent, since a report can wait for a connection and then reach another server.
    this.renewal = core.runner.prepare(scripts.renew, () => {
      this.doubtsSent = this.doubts;
      return { concurrency, spacing, unsure: this.doubts > this.doubtsTold, channel };
    });
    core.messages.subscribe(channel, {
      onMessage: (message) => {
        if (message === EVERYONE || message.split(",").includes(this.id)) this.wake();
      },
      onSubscribed: this.wake,
    });
    core.topology.on("up", this.wake);
    core.topology.on("replaced", () => {
      this.doubts++;
      this.wake();
    });
    core.life.onClosed(this.end.bind(this));
  }

  renewIfDue(): void {
    if (this.asking || this.ended) return;
    const now = performance.now();
    const due = this.askedAt + this.reporter.pause(this.woken);
    if (now < due) this.alarm.ringBy(due);
    else void this.renew(now);
  }

  /** If Redis cannot be told, the lease returns the permits. */
  async leave(running: number): Promise<void> {
    this.end();
    const leaving = this.core.runner.prepare(scripts.leave, { channel: this.key });
    await leaving.call(this.key, this.id, running).catch(() => undefined);
  }

  private async renew(now: number): Promise<void> {
    this.asking = true;
    this.woken = false;
    this.askedAt = now;
    let renewal: Renewal | undefined;
    try {
      renewal = await this.renewal.call(this.key, this.id, ++this.reports, ...this.reporter.report(now));
      this.doubtsTold = this.doubtsSent;
    } catch {
      this.doubts++;
    }
    if (this.ended) return;
    this.reporter.onRenewal(renewal, now);
    this.asking = false;
    this.renewIfDue();
  }

  private end(): void {
    this.ended = true;
    this.alarm.clear();
  }

  private readonly wake = (): void => {
    this.woken = true;
    this.renewIfDue();
  };
}
