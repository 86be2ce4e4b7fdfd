import { performance } from "node:perf_hooks";
import { HEARTBEAT } from "../../lua-src/origin/terms";
import type { Core } from "../core/core";
import { Alarm } from "./alarm";
import { Allowance } from "./allowance";
import { Membership, type Renewal, type Report, type Reporter } from "./membership";
import type { Limits } from "./options";
import { PermitGate, type Supply } from "./permit-gate";
import { Starts } from "./starts";
import { Wants } from "./wants";

/** How long a full queue waits for other processes to hand over permits, before it sheds. */
const HANDOVER = 100;
const RETRY_EVERY = 500;

/** Supplies a gate with this process's part of limits that all processes share. */
export class SharedSupply implements Supply, Reporter {
  readonly gate: PermitGate;
  private readonly allowance: Allowance;
  private readonly starts: Starts | undefined;
  private readonly membership: Membership;
  private readonly nextSlot: Alarm;
  private readonly wants: Wants;
  private told = { holding: 0, wanted: 0 };
  private contended = false;
  private queuedSince: number | undefined;
  private expectingPermits = true;
  private left = false;

  constructor(
    core: Core,
    name: string,
    private readonly limits: Limits,
  ) {
    this.allowance = new Allowance(limits);
    this.wants = new Wants(this.allowance);
    this.starts = limits.spacing > 0 ? new Starts(limits.spacing) : undefined;
    this.gate = new PermitGate(name, this, limits.maxQueue, core.life);
    this.nextSlot = new Alarm(this.gate.advance.bind(this.gate));
    this.membership = new Membership(core, name, limits, this);
    // Joining before the first load lets the others set this process's share aside.
    this.membership.renewIfDue();
    core.life.onClosing(async () => {
      await core.life.calls.idle();
      await core.life.idle();
      this.left = true;
      this.nextSlot.clear();
      await this.membership.leave(this.gate.running);
    });
  }

  /** Leaves two permits over: one for nested loads here, and one that can go to another process. */
  get mostUntracked(): number {
    return Math.floor((Math.min(this.allowance.permits(performance.now()), this.allowance.share) - 1) / 2);
  }

  permits(): number {
    return this.left ? 0 : Math.max(this.allowance.permits(performance.now()), this.pinned);
  }

  headroom(running: number): number {
    if (this.expectingPermits) return Math.max(0, this.limits.concurrency - running);
    return Math.max(
      0,
      Math.min(this.permits() - running, this.starts?.usable(performance.now()) ?? Infinity),
    );
  }

  takeStart(): boolean {
    const { starts, allowance } = this;
    if (!starts) return true;
    const now = performance.now();
    if (starts.take(now)) return true;
    if (starts.lacking && allowance.failing) {
      starts.addOwnShare(starts.wanted(1, now), allowance.members || this.limits.expectedProcesses, now);
      if (starts.take(now)) return true;
    }
    if (now < starts.from) this.nextSlot.ringBy(starts.from);
    return false;
  }

  demandChanged(): void {
    this.wants.note(Math.max(this.demand, this.pinned), performance.now());
    if (this.gate.queue.length > 0) this.queuedSince ??= performance.now();
    else {
      this.queuedSince = undefined;
      this.expectingPermits = true;
    }
    this.membership.renewIfDue();
  }

  report(now: number): Report {
    const { gate, allowance } = this;
    const wanted = this.wants.report(now);
    const holding = this.holding(now);
    this.told = { holding, wanted };
    const ready = Math.max(1, Math.min(gate.queue.length, holding - gate.running));
    return [
      holding,
      wanted,
      this.lacksStarts ? (this.starts?.wanted(ready, now) ?? 0) : 0,
      allowance.members,
    ];
  }

  onRenewal(renewal: Renewal | undefined, askedAt: number): void {
    const now = performance.now();
    if (renewal) {
      const [permits, members, share, contended, starts, wait] = renewal;
      this.allowance.renewed(askedAt, permits, members, share);
      this.told.holding = Math.max(this.told.holding, permits);
      this.contended = contended === 1;
      this.starts?.add(starts, now + wait);
    } else this.allowance.failed(now);
    if (askedAt > (this.queuedSince ?? now) + HANDOVER) this.expectingPermits = false;
    this.gate.advance();
    this.gate.shedExcess();
  }

  /** A report costs Redis time in proportion to the fleet, so larger fleets report less eagerly. */
  pause(woken: boolean): number {
    const { allowance, wants, told, demand, contended } = this;
    const soon = Math.max(5, allowance.members);
    if (allowance.failing) return woken ? soon : RETRY_EVERY;
    if (this.lacksStarts) return 0;
    const now = performance.now();
    const short = demand > allowance.permits(now);
    const wantsMore = short && demand > told.wanted;
    const done = contended && demand === 0 && told.wanted > wants.kept(now);
    if (woken || wantsMore || done || this.holding(now) < told.holding) return Math.min(soon, wants.pause);
    const eager = short || this.gate.queue.length > 0 || (contended && told.wanted > 0);
    return Math.min(eager ? 10 * soon : HEARTBEAT, HEARTBEAT, wants.pause);
  }

  private get demand(): number {
    const { running, queue, returning } = this.gate;
    return Math.min(running + queue.length + returning.length, this.limits.concurrency);
  }

  private get lacksStarts(): boolean {
    return this.starts?.lacking === true && this.gate.queue.length > 0;
  }

  /** Untracked loaders may be waiting for nested loads, so one more permit stays here until they end. */
  private get pinned(): number {
    return this.gate.untracked > 0 ? this.gate.untracked + 1 : 0;
  }

  private holding(now: number): number {
    return Math.max(this.allowance.claim(now), this.gate.running, this.pinned);
  }
}
