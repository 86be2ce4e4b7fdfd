import { performance } from "node:perf_hooks";
import type { Core } from "../../core/core";
import { newToken } from "../../core/token";
import type { Subscriber } from "../../scripts/messages";

const BEAT_EVERY = 400;
/** Under the promised two seconds, with room for the clocks' grain. */
const TRUSTED_FOR = 1900;

interface Beat {
  readonly sentAt: number;
  readonly sentAtWall: number;
  missing: number;
}

/**
 * Proves that change messages still arrive, by publishing through every primary and hearing it back. A
 * beat that arrives shows that every earlier change on that node has been heard too.
 */
export class Heartbeat implements Subscriber {
  private static readonly byCore = new WeakMap<Core, Heartbeat>();
  private readonly beats = new Map<string, Beat>();
  private readonly onGap: (() => void)[] = [];
  private readonly channel: string;
  private until = 0;
  private untilWall = 0;
  private subscribed = false;
  private sent = 0;

  static of(core: Core): Heartbeat {
    const heartbeat = Heartbeat.byCore.get(core) ?? new Heartbeat(core);
    Heartbeat.byCore.set(core, heartbeat);
    return heartbeat;
  }

  private constructor(private readonly core: Core) {
    this.channel = `${core.prefix}beat:${newToken()}`;
    core.messages.subscribe(this.channel, this);
    core.topology.on("replaced", this.gap.bind(this));
    const timer = setInterval(this.beat.bind(this), BEAT_EVERY).unref();
    core.life.onClosed(() => {
      clearInterval(timer);
    });
  }

  /** `now` is `performance.now()`. The wall clock counts too: the other stands still in a suspended machine. */
  trusted(now: number): boolean {
    return now < this.until && Date.now() < this.untilWall;
  }

  /** `forget` runs whenever messages may have been lost. */
  watch(forget: () => void): void {
    this.onGap.push(forget);
  }

  onSubscribed(): void {
    this.subscribed = true;
    this.gap();
    this.beat();
  }

  onMessage(name: string): void {
    const beat = this.beats.get(name);
    if (!beat || --beat.missing > 0) return;
    this.beats.delete(name);
    if (!this.trusted(performance.now())) for (const forget of this.onGap) forget();
    this.until = beat.sentAt + TRUSTED_FOR;
    this.untilWall = beat.sentAtWall + TRUSTED_FOR;
  }

  private beat(): void {
    if (!this.subscribed) return;
    const now = performance.now();
    // A beat that never came may have had change messages lost beside it.
    for (const beat of this.beats.values()) if (now - beat.sentAt > TRUSTED_FOR) this.gap();
    const { primaries } = this.core.topology;
    const name = String(this.sent++);
    this.beats.set(name, { sentAt: now, sentAtWall: Date.now(), missing: primaries.length });
    for (const link of primaries) link.call("publish", this.channel, name).catch(() => undefined);
  }

  private gap(): void {
    this.until = 0;
    this.beats.clear();
    for (const forget of this.onGap) forget();
  }
}
