import { EVERYONE, HEARTBEAT, PERMIT_LEASE } from "../../lua-src/origin/terms";
import { originKey } from "../../lua-src/runtime/names";
import { ignore } from "../core/errors";
import { backOff, monotonic, Timer } from "../core/time";
import { newToken } from "../core/token";
import type { Instance } from "../instance";
import { origin as scripts } from "../scripts/generated/origin";
import type { ArgsOf, ReplyOf } from "../scripts/script";
import { PermitGate, type Supply } from "./gate";
import type { OriginLimits } from "./options";
import { nextTurn, permitsOf, RateShare, type Lease } from "./share";

/** The pauses between reports: to gather changes, while permits may have to move, and after a failure. */
const SOON = 5;
const EAGER = 50;
const RETRY = 500;
/** In a larger fleet idle processes report less often. Redis still hears from somebody every second. */
const LARGE_FLEET = 50;
const IDLE = 2.5 * HEARTBEAT;
/** How long a full queue waits for other processes to hand over permits, before it sheds. */
const HANDOVER = 100;
/** An outage leaves permits where they are. So processes that end a burst together keep their shares this long. */
const LONGEST_KEEP = 500;

/** Supplies a gate with this process's part of limits that all processes share, by one report at a time. */
export class SharedSupply implements Supply {
  readonly gate: PermitGate;
  private readonly id = newToken();
  private readonly key: string;
  private readonly starts = new RateShare();
  private readonly renewal;
  private readonly timer: Timer;
  private lease: Lease;
  /** The latest report. Its `holding` is a promise, which `binds` until a grant or a failure. */
  private told = { number: 0, at: -Infinity, holding: 0, wanted: 0, binds: false, unsure: false, jitter: 1 };
  private contended = 0;
  private asking = false;
  private woken = false;
  private unsure = false;
  private left = false;
  private peak = 0;
  /** When the latest report that has ended was made. */
  private answeredAt = -Infinity;
  private keptUntil = -Infinity;
  private failingSince = Infinity;
  private burstSince = Infinity;
  private queuedSince = Infinity;

  constructor(
    instance: Instance,
    name: string,
    private readonly limits: OriginLimits,
  ) {
    const { transport, life } = instance;
    const { concurrency, spacing, expectedProcesses } = limits;
    const channel = (this.key = originKey(instance.prefix, name));
    this.lease = { permits: 0, until: 0, members: 0, share: Math.floor(concurrency / expectedProcesses) };
    this.gate = new PermitGate(name, this, limits.maxQueue, instance);
    this.timer = new Timer(instance.scheduler, () => this.gate.advance());
    // Read as the command is sent, since a report can wait for a connection and then reach another server.
    const unsure = (): boolean => (this.told.unsure = this.unsure);
    this.renewal = transport.prepare(scripts.renew, { concurrency, spacing, channel, unsure });
    const wake = (): void => {
      this.woken = true;
      this.demandChanged();
    };
    const onMessage = (message: string): void => {
      if (message === EVERYONE) wake();
    };
    transport.messages.subscribe(channel, { onMessage, onSubscribed: wake });
    transport.topology.on("up", wake).on("replaced", () => {
      this.unsure = true;
      wake();
    });
    life.onClosed(() => (this.left = true));
    life.onClosing(async () => {
      await life.calls.idle();
      await life.idle();
      this.left = true;
      // If Redis cannot be told, the lease returns the permits.
      const leaving = transport.prepare(scripts.leave, { channel });
      await leaving.call(channel, this.id, this.gate.running).catch(ignore);
    });
    // Joining before the first load lets the others set this process's share aside.
    wake();
  }

  /** Leaves two permits over: one for nested loads here, and one that can go to another process. */
  get mostUntracked(): number {
    return Math.floor((Math.min(this.allowed(monotonic()), this.lease.share) - 1) / 2);
  }

  permits(): number {
    return this.left ? 0 : Math.max(this.allowed(monotonic()), this.pinned);
  }

  headroom(running: number): number {
    const { concurrency, spacing } = this.limits;
    if (this.answeredAt <= this.queuedSince + HANDOVER) return Math.max(0, concurrency - running);
    return Math.max(
      0,
      Math.min(this.permits() - running, spacing > 0 ? this.starts.usable(monotonic()) : Infinity),
    );
  }

  takeStart(): boolean {
    const { starts, limits } = this;
    if (limits.spacing === 0) return true;
    const now = monotonic();
    if (starts.take(now)) return true;
    if (starts.lacking && this.failingSince <= now) {
      starts.addOwn(limits.spacing * (this.lease.members || limits.expectedProcesses), now);
      if (starts.take(now)) return true;
    }
    if (now < starts.from) this.timer.ringBy(starts.from);
    return false;
  }

  demandChanged(): void {
    const now = monotonic();
    const { need } = this;
    this.peak = Math.max(this.peak, need);
    if (need > this.lease.share) this.burstSince = Math.min(this.burstSince, now);
    else if (this.burstSince <= now) {
      this.keptUntil = Math.max(this.keptUntil, now + Math.min(now - this.burstSince, LONGEST_KEEP));
      this.burstSince = Infinity;
    }
    this.queuedSince = this.gate.queue.length > 0 ? Math.min(this.queuedSince, now) : Infinity;
    if (this.asking || this.left) return;
    const due = this.told.at + this.pause(now) * this.told.jitter;
    if (now >= due) void this.report(now);
    else this.timer.ringBy(Math.min(due, this.failingSince <= now ? nextTurn(this.lease, now) : Infinity));
  }

  private get need(): number {
    const { running, queue, returning } = this.gate;
    return Math.min(
      Math.max(running + queue.length + returning.length, this.pinned),
      this.limits.concurrency,
    );
  }

  /** Untracked loaders may be waiting for nested loads, so one more permit stays here until they end. */
  private get pinned(): number {
    return this.gate.untracked > 0 ? this.gate.untracked + 1 : 0;
  }

  private allowed(now: number): number {
    // After a mere pause of this process the others may have its permits, so it asks before it loads.
    if (now >= this.lease.until && now < this.failingSince) return 0;
    return Math.min(
      permitsOf(this.lease, now, this.failingSince),
      this.told.binds ? this.told.holding : Infinity,
    );
  }

  private holding(now: number): number {
    const usable = now < this.failingSince ? permitsOf(this.lease, now, Infinity) : this.allowed(now);
    return Math.max(usable, this.gate.running, this.pinned);
  }

  /** How long after the last report the next is due. */
  private pause(now: number): number {
    const { told, need, contended, lease } = this;
    if (this.woken) return 0;
    if (this.failingSince <= now) return RETRY;
    if (this.starts.lacking && this.gate.queue.length > 0) return 0;
    const wantsMore = need > lease.permits && told.wanted <= lease.permits;
    const done = contended > 0 && need === 0 && lease.permits > lease.share && told.wanted > lease.share;
    if (wantsMore || done || this.holding(now) < told.holding) return SOON;
    if (contended > 1) return Math.min(contended, HEARTBEAT);
    const lending = told.at < this.keptUntil || told.wanted > (contended > 0 ? 0 : lease.share);
    // A promise binds during a roll call, which ends only at somebody's report.
    if (!lending && !told.binds && this.gate.queue.length === 0) {
      return told.wanted + this.peak === 0 && lease.members > LARGE_FLEET ? IDLE : HEARTBEAT;
    }
    const reporters = Math.min(lease.members, lease.permits > 0 ? this.limits.concurrency : Infinity);
    return Math.min(Math.max(EAGER, reporters), HEARTBEAT);
  }

  private async report(now: number): Promise<void> {
    const { gate, need, starts } = this;
    const { share, members } = this.lease;
    // Asking for the peak since the last report lets the next loads reuse the permits.
    const peak = Math.min(this.peak, this.contended > 0 ? share : Infinity);
    const wanted = Math.max(need, peak, now < this.keptUntil ? share : 0);
    const holding = this.holding(now);
    const ready = Math.min(gate.queue.length, holding - gate.running);
    const lacking = starts.lacking && gate.queue.length > 0 ? starts.wanted(ready, now) : 0;
    const number = this.told.number + 1;
    this.told = { number, at: now, holding, wanted, binds: true, unsure: false, jitter: backOff(0, 1, 1) };
    [this.peak, this.asking, this.woken] = [need, true, false];
    const args: ArgsOf<typeof scripts.renew> = [this.id, number, holding, wanted, lacking, members];
    const beforeRepeat = (): void => void (args[1] = ++this.told.number);
    try {
      this.accept((await this.renewal.callAt(this.key, args, beforeRepeat))[0]);
    } catch {
      this.failingSince = Math.min(this.failingSince, monotonic());
      this.told.binds = false;
    }
    [this.asking, this.answeredAt] = [false, now];
    gate.advance();
    gate.shedExcess();
  }

  private accept([permits, members, share, contended, starts, wait, turn]: ReplyOf<
    typeof scripts.renew
  >): void {
    const { told } = this;
    const now = monotonic();
    const until = told.at + PERMIT_LEASE;
    if (told.unsure) this.unsure = false;
    this.contended = contended;
    this.starts.add(starts, now + wait);
    if (members > 0) {
      this.lease = { permits, until, members, share, turn: turn && { at: now + turn[0], every: turn[1] } };
      this.failingSince = Infinity;
      this.told = { ...told, holding: Math.max(told.holding, permits), binds: false };
    } else if (now < this.failingSince) {
      // A roll call renews what is held. After an outage it does not: others may still be going by the clock.
      this.lease = { ...this.lease, permits: Math.min(permits, permitsOf(this.lease, now, Infinity)), until };
    }
  }
}
