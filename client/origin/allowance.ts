import { PERMIT_LEASE } from "../../lua-src/origin/terms";
import type { Limits } from "./options";

/** By now every member that had borrowed permits has stopped starting loads on them. */
const AT_LEAST_ONE_AFTER = PERMIT_LEASE + 1000;
/** By now the loads on borrowed permits have also had the default `loadTimeout` to end. */
const FULL_SHARE_AFTER = AT_LEAST_ONE_AFTER + 10_000;

/** How many loads this process may run: what Redis granted, or in an outage what is safe without asking. */
export class Allowance {
  /** The size of the fleet, or 0 until Redis has told. */
  members = 0;
  /** An equal part of the limit. */
  share: number;
  private granted = 0;
  private leasedUntil = 0;
  private failingSince: number | undefined;
  private floor = 0;

  constructor({ concurrency, expectedProcesses }: Limits) {
    this.share = Math.floor(concurrency / expectedProcesses);
  }

  get failing(): boolean {
    return this.failingSince !== undefined;
  }

  /** After a mere pause of this process the others may have its permits, so it asks before it loads. */
  permits(now: number): number {
    return this.failing || now < this.leasedUntil ? this.claim(now) : 0;
  }

  /** What the process could come to use before it next hears from Redis. */
  claim(now: number): number {
    return Math.max(this.floor, now < this.leasedUntil ? this.granted : Math.min(this.granted, this.share));
  }

  renewed(askedAt: number, permits: number, members: number, share: number): void {
    this.granted = permits;
    this.leasedUntil = askedAt + PERMIT_LEASE;
    this.failingSince = undefined;
    this.floor = 0;
    if (members === 0) return;
    this.members = members;
    this.share = share;
  }

  /** Stops using borrowed permits before Redis says so, which lets one report free them. */
  keepToShare(): void {
    this.granted = Math.min(this.granted, this.share);
  }

  /** The floor rises only here, between reports, so that no report understates it. */
  failed(now: number): void {
    const lasted = now - (this.failingSince ??= now);
    if (this.members <= 1 || lasted >= FULL_SHARE_AFTER) this.floor = Math.max(1, this.share);
    else if (lasted >= AT_LEAST_ONE_AFTER) this.floor = 1;
  }
}
