import { performance } from "node:perf_hooks";
import { readEntry, type Entry } from "../../../lua-src/entry/record";
import { newToken } from "../../core/token";
import type { Call } from "../../scripts/batch";
import type { Link } from "../../scripts/connection/link";
import { Unsent } from "../../scripts/unsent";
import type { Operations } from "../operations";
import { tagsAlive } from "./alive";
import { Load } from "./load";
import type { MissStreak } from "./lookup";
import type { Read, Stage, Wait } from "./read";
import { loadUnleased } from "./unleased";

type Reply = Awaited<ReturnType<Operations["claim"]["call"]>>;

/** A write-through usually ends within this. Past it, readers load for themselves rather than queue up. */
const WAIT_FOR_WRITER = 500;
const WRITER = { waitingFor: "a write-through is under way" };
const OTHER_LOAD = { waitingFor: "it waited for another caller's load" };

/** Asks Redis who loads. Callers share the question only while it is unsent. */
export function claimStage(streak: MissStreak): Stage {
  const gathering = new WeakMap<Operations, { readonly unsent: Unsent<Claim>; lease: string }>();
  const ask: Stage = (read) => {
    if (read.done) return;
    read.watch();
    const operations = read.config.operations(read.policy);
    let next = gathering.get(operations);
    if (!next) gathering.set(operations, (next = { unsent: new Unsent(operations.claim), lease: "" }));
    const shared = next.unsent.get(read.id);
    if (shared && shared.args[1] === read.ignore) {
      shared.reads.push(read);
      return;
    }
    // A token need only be new to its key, and the scripts do less work for keys that share one.
    if (shared || next.unsent.empty) next.lease = newToken();
    const claim = new Claim(read, next.lease, streak, ask);
    next.unsent.set(read.id, claim);
    operations.claim.send(claim);
  };
  return ask;
}

class Claim implements Call<Reply, [string, number | undefined]> {
  readonly key: string;
  readonly args: [lease: string, ignore: number | undefined];
  readonly reads: Read[];
  /** A wake-up can overtake the reply that says to wait for it. */
  private readonly wakesBefore: number;

  constructor(
    private readonly first: Read,
    lease: string,
    private readonly streak: MissStreak,
    private readonly askAgain: Stage,
  ) {
    this.key = first.entryKey;
    this.args = [lease, first.ignore];
    this.reads = [first];
    this.wakesBefore = first.config.space.waiters.wakes;
  }

  onReply(reply: Reply, link: Link): void {
    const { space } = this.first.config;
    const entry = reply[1] ? readEntry(reply[1]) : undefined;
    this.streak.length = reply[0] === "load" ? this.streak.length + 1 : 0;
    if (space.changes.undelivered.hides(this.first.id)) {
      // The delete that is on its way voids any lease that was just taken.
      this.reads.forEach(loadUnleased);
    } else if (entry && entry.tags !== "") {
      void tagsAlive(space, entry)
        .catch(() => false)
        .then((alive) => {
          if (!alive) for (const read of this.reads) read.ignore = entry.filledAt;
          this.follow(reply, alive ? entry : undefined, link);
        });
    } else {
      this.follow(reply, entry, link);
    }
  }

  onError(error: Error): void {
    for (const read of this.reads) {
      if (read.policy.warming) read.fail(error);
      else loadUnleased(read);
    }
  }

  private follow(reply: Reply, entry: Entry | undefined, link: Link): void {
    const verdict = reply[0];
    if (verdict === "refresh" && this.first.policy.warming) {
      this.load(false, false).join(this.reads).begin();
    } else if (verdict === "load" || verdict === "repair") {
      if (entry) for (const read of this.reads) read.holdOld(entry, link);
      this.load(verdict === "repair", false)
        .join(this.reads)
        .begin();
    } else if (verdict === "wait") {
      for (const read of this.reads) read.holdOld(entry, link);
      this.waitForLoad(reply[3], reply[4]);
    } else if (verdict === "writing") {
      this.waitForWriter();
    } else {
      this.serve(verdict, entry, link);
    }
  }

  private serve(verdict: Reply[0], entry: Entry | undefined, link: Link): void {
    // Begun first, so that a batch knows of the refresh before its last key is answered.
    const refresh = verdict === "refresh" ? this.load(false, entry !== undefined) : undefined;
    refresh?.begin();
    const stale =
      verdict === "stale" || (!!refresh && !!entry && link.repliedAt >= entry.filledAt + entry.freshFor);
    const unserved = this.reads.filter((read) => !entry || !read.serve(entry, link, stale));
    if (refresh && !refresh.over) refresh.join(unserved);
    else unserved.forEach(this.askAgain);
  }

  private load(unreadable: boolean, background: boolean): Load {
    const leader = this.reads.find((read) => !read.done) ?? this.first;
    const { core, name } = leader.config.space;
    if (unreadable || leader.undecodable)
      core.events.emit("entryUnreadable", { cache: name, key: leader.id });
    return new Load(leader, this.args[0], background);
  }

  private waitForLoad(holder: string, timeLeft: number): void {
    const { config } = this.first;
    // The lease still held after these callers arrived, so no change had voided that load by then. A
    // deleted tag leaves the lease alone, so a load with tags is checked after its fill instead.
    const local = config.space.loads.get(this.first.id);
    if (
      local?.lease === holder &&
      local.leader.config.schema === config.schema &&
      !local.leader.policy.tags
    ) {
      local.join(this.reads);
      for (const read of this.reads) read.decide();
    } else {
      for (const read of this.reads) if (!read.awaiting) config.space.counters.waits++;
      this.wait(this.reads, OTHER_LOAD, timeLeft);
    }
  }

  private waitForWriter(): void {
    const { id, config, arrivedAt, policy } = this.first;
    const left = arrivedAt + Math.min(WAIT_FOR_WRITER, policy.loadTimeout / 4) - performance.now();
    // A writer in this process may itself be the reader.
    if (left > 0 && !config.space.changes.writing.has(id)) this.wait(this.reads, WRITER, left);
    else this.reads.forEach(loadUnleased);
  }

  private wait(reads: Read[], reason: Wait, atMost: number): void {
    for (const read of reads) {
      read.waitFor(reason);
      read.decide();
    }
    this.first.config.space.waiters.wait(this.key, this.wakesBefore, atMost, () => {
      reads.forEach(this.askAgain);
    });
  }
}
