import { LoadTimeoutError } from "../api/cache";
import { ClosedError, ignore, RedisRefusedError } from "../core/errors";
import { monotonic, type Task } from "../core/time";
import { SingleCall, type Loadable, type LoaderCall } from "./loader";
import { leaseFor } from "./policy";
import type { Read, Wait } from "./read";
import type { TagWatch } from "./tags";

/** After a failed load, those who may be served the old value leave the origin alone for this long. */
export const SPARE_ORIGIN_FOR = 1000;
/** A loader that has timed out may still be at the database, so it counts for this much longer. */
const OVERTIME = 60_000;

/** The tokens of a load's tags, and the watch for those that its value will name. */
export interface EarlyTags {
  readonly label: string;
  readonly watch: TagWatch | undefined;
}

/** What becomes of a loader's value. */
export interface Filler {
  fill(load: Load, value: unknown, pending: boolean): void;
}

/** One key's load, with the callers who share it, their deadlines and its lease. `miss.ts` takes it through its steps. */
export class Load implements Task, Wait, Loadable {
  due = Infinity;
  place = -1;
  callers: Read[] = [];
  /** It has looked at the origin or at pending changes, so what it finds may be too old for a newcomer. */
  begun = false;
  /** It has had the longest `loadTimeout` of its callers. Those with time left wait on, but it holds nobody else back. */
  overdue = false;
  over = false;
  /** Whether any of its callers has tags, or takes them from the value. */
  tagged: boolean;
  /** Its loader has asked that the value not be stored. */
  skipped = false;
  earlyTags: EarlyTags | undefined;
  /** How often its value was too old to store. */
  retries = 0;
  waitingFor = "its load is queued behind the origin's limit";
  private readonly startedAt: number;
  private timeout: number;
  private call: LoaderCall | undefined;
  private loaderRunning = false;
  private lapsed = false;
  private unattended = false;
  private filler: Filler | undefined;

  constructor(
    /** The caller whose loader and options are used. */
    readonly leader: Read,
    /** Absent without Redis, and once it has been given up. One that has lapsed can still fill. */
    public lease: string | undefined,
    private readonly background: boolean,
    /** An earlier load shares its lease, so it must let that lapse rather than give it up. */
    private readonly inherited: boolean,
    private readonly siblings: { onOverdue(load: Load): void; onGone(load: Load): void },
  ) {
    this.startedAt = leader.awaiting ? monotonic() : leader.arrivedAt;
    this.timeout = leader.policy.loadTimeout;
    this.tagged = leader.tagged;
    if (background || leader.done) this.onLeft();
    this.plan(this.startedAt, this.startedAt + this.timeout);
  }

  /** When its loader was called, while somebody waits for that to return. */
  get loaderSince(): number | undefined {
    return this.loaderRunning && !this.over ? this.call?.startedAt : undefined;
  }

  /** The first list that joins becomes its own. */
  join(reads: Read[]): void {
    const first = this.callers.length === 0;
    if (first) this.callers = reads;
    for (const read of reads) {
      read.waitFor(this, read !== this.leader);
      if (!first) this.callers.push(read);
      this.tagged ||= read.tagged;
      this.timeout = Math.max(this.timeout, read.policy.loadTimeout);
    }
  }

  begin(): void {
    this.begun = true;
  }

  explainWait(reason: string): void {
    this.waitingFor = reason;
  }

  /** Runs the leader's loader when the origin allows. */
  callLoader(filler: Filler): void {
    if (this.over) return;
    this.filler = filler;
    const { loader } = this.leader;
    if (typeof loader === "function") new SingleCall(this, loader).enter();
    else loader?.add(this);
    for (const read of this.callers) read.decide();
  }

  succeed(payload: string, tags: string | undefined, keepUntil: number): void {
    if (this.over) return;
    this.end();
    for (const read of this.callers) read.answerWith(payload, "loader", tags, keepUntil);
  }

  fail(error: unknown, mistake?: boolean): void {
    if (this.over) return;
    const { instance, counters, name } = this.leader.handle.namespace;
    this.giveUpLease(SPARE_ORIGIN_FOR);
    if (!this.leader.isSpotCheck) counters.loadFailures++;
    if (this.background || (this.callers.every((read) => read.done) && !this.leader.isSpotCheck)) {
      counters.refreshFailures++;
      instance.events.emit("refreshFailed", { cache: name, key: this.leader.id, error });
    }
    this.end();
    for (const read of this.callers) read.fail(error, mistake);
  }

  /** Once it has lapsed, the lease may be another load's too. */
  giveUpLease(backOff = 0): undefined {
    if (this.lease === undefined || this.lapsed) return;
    if (this.inherited) this.letLapse();
    else abandon(this.leader, this.lease, backOff);
    this.lease = undefined;
  }

  /** Whether a value is still of use: to its callers, or to the cache. A loader that was told to stop proves no absence. */
  wants(value: unknown): boolean {
    return (
      !this.over ||
      (this.lease !== undefined && !(this.call?.interrupted && (value === undefined || value === null)))
    );
  }

  onQueued(call: LoaderCall): void {
    this.call = call;
    this.leader.spend("queuedMs");
  }

  onStarted(): void {
    this.begun = this.loaderRunning = true;
    this.leader.spend("loadMs");
    this.waitingFor = "its loader has not returned (is it slow, or does it read its own key?)";
  }

  onValue(value: unknown, skipped: boolean): void {
    this.skipped = skipped;
    this.loaderEnded();
    this.filler?.fill(this, value, false);
  }

  onError(error: unknown): void {
    this.loaderEnded();
    this.fail(error);
  }

  onDue(now: number): void {
    const { handle, policy, id, entryKey } = this.leader;
    const { name, hold } = handle.namespace;
    if (this.over) {
      this.siblings.onGone(this);
      return;
    }
    const inTime = now < this.startedAt + this.timeout;
    const last = inTime ? Infinity : this.lastDeadline();
    if (now >= last) {
      const error = new LoadTimeoutError(name, id, this.timeout, this.waitingFor);
      if (this.loaderRunning) this.letLapse();
      this.fail(error);
      this.call?.abandon(error);
    } else if (inTime || !this.begun) {
      if (this.lease !== undefined) hold.call(entryKey, this.lease, leaseFor(policy)).catch(ignore);
      this.plan(now, inTime ? this.startedAt + this.timeout : last);
    } else {
      this.overdue = true;
      this.letLapse();
      this.plan(now, last);
      this.siblings.onOverdue(this);
    }
  }

  expire(now: number): void {
    if (!this.over && now >= this.startedAt + this.timeout) this.onDue(now);
  }

  /** A load that goes on without its caller is background work, which `idle()` waits for. */
  onLeft(): void {
    if (this.unattended || this.over) return;
    this.unattended = true;
    this.leader.handle.namespace.instance.life.begin();
  }

  onClose(): void {
    if (this.over) return;
    const error = new ClosedError();
    this.lease = undefined;
    this.end();
    for (const read of this.callers) read.abort(error);
    this.call?.abandon(error);
  }

  /** Lets another caller load too. Only a change voids this load, so whichever ends first is stored. */
  private letLapse(): void {
    const { handle, entryKey } = this.leader;
    const { instance, hold } = handle.namespace;
    if (this.lease !== undefined && !this.lapsed) instance.life.track(hold.call(entryKey, this.lease, 0));
    this.lapsed = true;
  }

  private lastDeadline(): number {
    return this.callers.reduce((last, read) => (read.done ? last : Math.max(last, read.deadline)), 0);
  }

  private plan(now: number, until: number): void {
    const { handle, policy } = this.leader;
    const renewAt = this.lease === undefined || this.lapsed ? Infinity : now + leaseFor(policy) / 3;
    handle.namespace.instance.scheduler.schedule(this, Math.min(until, renewAt));
  }

  private loaderEnded(): void {
    this.loaderRunning = false;
    this.leader.spend(undefined);
    if (this.over) this.leave();
  }

  private end(): void {
    const { scheduler, life } = this.leader.handle.namespace.instance;
    this.over = this.overdue = true;
    if (this.loaderRunning) {
      scheduler.schedule(this, monotonic() + OVERTIME);
      this.siblings.onOverdue(this);
    } else this.leave();
    if (this.unattended) life.end();
  }

  private leave(): void {
    this.leader.handle.namespace.instance.scheduler.cancel(this);
    this.siblings.onGone(this);
  }
}

export function abandon({ handle: { namespace }, entryKey }: Read, lease: string, backOff: number): void {
  namespace.instance.life.track(namespace.abandon.call(entryKey, lease, backOff));
}

/** Redis has failed a claim or a fill of this read's key, as a full one does, so nothing will be stored. */
export function noteUnstored({ handle, id }: Read, callers: readonly Read[], error: Error): void {
  if (error instanceof RedisRefusedError) handle.namespace.noteRefusedFill(id, error);
  for (const read of callers) if (read.policy.warming) read.fail(error);
}
