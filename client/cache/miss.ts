import type { KeyFilter } from "../contracts";
import { backOff, monotonic } from "../core/time";
import { Claims, type Callers, type Claim, type ClaimListener } from "./claim";
import type { Definition } from "./definition";
import { Fills } from "./fill";
import { abandon, SPARE_ORIGIN_FOR, type Load } from "./load";
import { Loads } from "./loads";
import type { Namespace } from "./namespace";
import type { PendingDeletes } from "./pending-deletes";
import type { Read, Wait } from "./read";
import { FilterScreen, findPending } from "./screen";
import type { Tags } from "./tags";
import { Waiters } from "./waiters";

/** A write-through usually ends within this. Past it, readers load for themselves rather than queue up. */
const WAIT_FOR_WRITER = 500;
/** A caller who has seen this many leases end without an answer loads for itself: the key changes faster than it loads. */
const MOST_LEASES = 2;
const FIRST_RETRY = 25;
const LONGEST_RETRY = 1000;

const WRITER: Wait = { waitingFor: "a write-through is under way" };
const OTHER_LOAD: Wait = { waitingFor: "it waited for another caller's load" };
const EARLIER_LOADS: Wait = { waitingFor: "two earlier loads of this key have not returned" };

/**
 * What happens when a read with a loader finds no fresh entry: claim, wait, load, fill. The steps stand in that order,
 * and each calls the next, since promises between them would cost a tenth of a miss. None throws: each caller is
 * answered through its `Read`, which also enforces its deadline. Callers who meet on the way go on as one group.
 */
export class Misses implements ClaimListener {
  readonly claims: Claims;
  private readonly waiters: Waiters;
  private readonly fills: Fills;
  private readonly screen: FilterScreen;
  private readonly bySchema = new Map<string, Loads>();

  constructor(
    private readonly namespace: Namespace,
    private readonly definition: Definition,
    tags: Tags,
    deletes: PendingDeletes,
    /** Whether this process is writing a key through. */
    private readonly isWriting: (id: string) => boolean,
  ) {
    this.waiters = new Waiters(namespace);
    this.fills = new Fills(namespace, definition, tags, (load) => void this.loadAgain(load));
    this.screen = new FilterScreen(namespace, definition);
    this.claims = new Claims(deletes, tags, this);
  }

  get loading(): boolean {
    return [...this.bySchema.values()].some((loads) => loads.any);
  }

  loaderStarts(): number[] {
    return [...this.bySchema.values()].flatMap((loads) => loads.loaderStarts());
  }

  miss(read: Read, redisUsable: boolean): void {
    const { filter } = read.handle;
    if (!redisUsable) this.onNoClaim([read]);
    else if (filter) void this.missIfAdmitted(read, filter);
    else this.claim([read]);
  }

  private async missIfAdmitted(read: Read, filter: KeyFilter): Promise<void> {
    if (!(await this.screen.admits(read, filter))) return;
    if (read.isSpotCheck) await this.withoutLease([read], false);
    else this.claim([read]);
  }

  /** Asks Redis who loads. Callers come back here until they have an answer, or the job. */
  private claim(waiting: Read[]): void {
    const callers = waiting.some(isDone) ? waiting.filter((read) => !read.done) : waiting;
    if (callers.length > 0) this.claims.ask(callers as Callers, this.waiters.wakes);
  }

  onClaim(claim: Claim): void {
    switch (claim.verdict) {
      case "fresh":
      case "not-found":
      case "stale":
        this.claim(serve(claim));
        break;
      case "refresh":
      case "load":
      case "repair":
        this.takeLease(claim);
        break;
      case "wait":
        if (!joinHolder(this.loadsOf(claim.callers[0]), claim))
          this.waitForLoad(claim.callers, claim, OTHER_LOAD, claim.timeLeft);
        break;
      case "writing":
        this.waitForWriter(claim);
    }
  }

  onNoClaim(callers: Callers): void {
    void this.withoutLease(callers, true);
  }

  private waitForLoad(callers: Read[], claim: Claim, reason: Wait, atMost: number): void {
    const inVain = callers.filter((read) => read.meetLease(claim.lease) >= MOST_LEASES);
    if (inVain.length > 0) void this.withoutLease(callers, false);
    else void this.wait(callers, claim, reason, atMost);
  }

  private waitForWriter(claim: Claim): void {
    const [{ id, arrivedAt, policy }] = claim.callers;
    const left = arrivedAt + Math.min(WAIT_FOR_WRITER, policy.loadTimeout / 4) - monotonic();
    // A writer in this process may itself be the reader.
    if (left <= 0 || this.isWriting(id)) this.onNoClaim(claim.callers);
    else void this.wait(claim.callers, claim, WRITER, left);
  }

  private async wait(callers: Read[], claim: Claim, reason: Wait, atMost: number): Promise<void> {
    for (const read of callers) {
      read.waitFor(reason, reason !== WRITER);
      read.spend("waitedMs");
      read.decide();
    }
    if (callers[0]) await this.waiters.wait(callers[0].entryKey, claim.wakesBefore, atMost);
    this.claim(callers);
  }

  /** Starts the load that Redis has given us, unless the key has too many already. */
  private takeLease(claim: Claim): void {
    const { verdict, callers, lease, entry, link } = claim;
    const { instance, name, counters } = this.namespace;
    const leader = callers.find((read) => !read.done) ?? callers[0];
    const background = verdict === "refresh" && entry !== undefined && !leader.policy.warming;
    const load = this.loadsOf(leader).leased(leader, claim, background);
    if (verdict === "repair" || leader.undecodable)
      instance.events.emit("entryUnreadable", { cache: name, key: leader.id });
    if (verdict !== "refresh" && entry) for (const read of callers) read.holdOld(entry, link);
    const unserved = verdict === "refresh" ? serve(claim) : callers;
    if (!load) {
      if (claim.inherited) instance.life.track(this.namespace.hold.call(leader.entryKey, lease, 0));
      else abandon(leader, lease, background ? SPARE_ORIGIN_FOR : 0);
      this.waitForLoad(unserved, claim, EARLIER_LOADS, Infinity);
      return;
    }
    counters.missedKeys++;
    if (background) counters.refreshes++;
    load.join(unserved);
    void this.load(load);
  }

  /** Loads without Redis's say, and stores nothing. */
  private async withoutLease(waiting: Read[], redisFailed: boolean): Promise<void> {
    const callers = waiting.filter((read) => !read.done);
    const [leader] = callers;
    if (!leader) return;
    const { counters } = this.namespace;
    const loads = this.loadsOf(leader);
    const shared = leader.policy.alone || leader.isSpotCheck ? undefined : loads.unbegun(leader.id);
    const [load, turn] = shared ? [shared] : loads.unleased(leader);
    for (const read of callers) read.watch();
    load.join(callers);
    if (shared ?? turn) for (const read of callers) read.decide();
    if (shared) return;
    if (redisFailed && !leader.policy.alone) counters.unprotectedLoads++;
    if (turn) leader.spend("waitedMs");
    else counters.missedKeys++;
    // Even without a turn to wait for, so that the other callers of this tick find the load unbegun.
    await turn;
    await this.load(load);
  }

  /** Most loads await nothing here. Each hands its value to `fills`, which stores it and answers the callers. */
  private async load(load: Load): Promise<void> {
    const { definition, fills } = this;
    try {
      const confirming = load.leader.policy.alone && definition.known ? undefined : definition.confirm();
      if (confirming && (await confirming)) load.giveUpLease();
      definition.checkDuties();
      if (load.over) return;
      load.earlyTags = load.tagged && load.lease !== undefined ? await fills.earlyTags(load) : undefined;
      const pending = definition.duties.pendingChanges && (await this.pendingChange(load));
      if (pending === undefined) load.callLoader(fills);
      else fills.fill(load, load.leader.decode(pending), true);
    } catch (error) {
      load.fail(error);
    }
  }

  /** A value older than the version that Redis knows came from a lagging replica. */
  private async loadAgain(load: Load): Promise<void> {
    const { instance, name } = this.namespace;
    load.explainWait(
      "the loader keeps returning a version older than the latest known. If the database was restored, " +
        `clear() the cache or run \`breakwater delete ${name} <key> --forget-version\``,
    );
    await instance.scheduler.sleep(backOff(load.retries++, FIRST_RETRY, LONGEST_RETRY));
    await this.load(load);
  }

  private pendingChange(load: Load): Promise<string | undefined> {
    load.begin();
    return findPending(this.definition, load.leader);
  }

  private loadsOf({ handle: { schema } }: Read): Loads {
    let loads = this.bySchema.get(schema);
    if (!loads) this.bySchema.set(schema, (loads = new Loads(this.waiters)));
    return loads;
  }
}

function isDone(read: Read): boolean {
  return read.done;
}

/** Answers from the claim's record, and returns those for whom it will not do. */
function serve({ verdict, callers, entry, link }: Claim): Read[] {
  if (!entry) return callers;
  const refreshing = verdict === "refresh";
  const stale = verdict === "stale" || (refreshing && link.repliedAt >= entry.filledAt + entry.freshFor);
  return callers.filter((read) => (refreshing && read.policy.warming) || !read.serve(entry, link, stale));
}

/**
 * Shares the load that holds the lease, if it is in this process. The lease still held after these callers arrived,
 * so no change had voided it by then. A deleted tag leaves the lease alone, so with tags they wait for the fill.
 */
function joinHolder(loads: Loads, { callers, lease, entry, link }: Claim): boolean {
  for (const read of callers) read.holdOld(entry, link);
  const load = loads.holder(callers[0].id, lease);
  if (!load || load.tagged || callers.some((read) => read.tagged || read.policy.maxAge === 0)) return false;
  load.join(callers);
  for (const read of callers) read.decide();
  return true;
}
