import { ignore, InvalidArgumentError, RedisUnavailableError } from "../core/errors";
import { monotonic } from "../core/time";
import type { Argument } from "../scripts/script";
import { isReplyError, isUnfit, type Connection } from "./connection";
import type { Lanes, Parcel, Window } from "./lanes";
import type { Link } from "./link";
import type { Topology } from "./topology";
import type { WireArgument } from "./wire";

/** One key's share of a command. Exactly one of `onReply` and `onError` is called, and neither may throw. */
export interface Call<Reply = unknown, Args extends readonly Argument[] = readonly Argument[]> {
  readonly key: string;
  /** The part of `key` that varies, which is quicker to hash than a text that was just joined. */
  readonly id?: string;
  readonly args: Args;
  /** For ordered calls: what must happen before this one is sent. Later calls for its key wait too. */
  readonly ready?: Promise<unknown> | undefined;
  onReply(reply: Reply, link: Link): void;
  onError(error: Error): void;
  /** For a command that is not repeatable as it is: makes it safe to send this call once more. */
  beforeRepeat?: (() => void) | undefined;
  /** For a command that `shares`: takes over a later call of its key, if one reply will do for both. */
  absorb?(later: this): boolean;
}

/** For calls that have only a key. */
export const NO_ARGS: [] = [];

/** How to send calls of one kind. */
export interface Command {
  readonly name: string;
  /** Absent from a command that takes one key, and whose whole reply is that key's. */
  readonly size?: CommandSize;
  /** Its reply is not a list with one item for each key. The first key gets it whole. */
  readonly oneReply?: boolean;
  /** The script to load if the node lacks it. */
  readonly source?: string;
  /** It carries a deadline on Redis's clock, past which it answers "late" and does nothing. */
  readonly timely?: boolean;
  /** It may be sent again although it may have run: see `repeats.ts`. */
  readonly repeatable?: boolean;
  /** It is a plain read: calls for one key can share a reply, and two copies of it can race. */
  readonly fetches?: boolean;
  /** Calls for one key may become one while they are unsent: see `Call.absorb`. */
  readonly shares?: boolean;
  /** Its keys are known to hold large values. */
  readonly fetchesMuch?: boolean;
  /** The reply holds Buffers in place of text. */
  readonly bytes?: boolean;
  /** The link to send on, in place of the one that all share. */
  via?(shared: Link): Link;
  encode(calls: readonly Call[], link: Link, deadline: number): WireArgument[];
}

const MOST_TRIES = 16;
const MOST_LATE_TRIES = 3;
const MOST_UNFIT_TRIES = 3;
const TRY_AGAIN_AFTER = 20;
/** A deadline allows for sending at 40 Mbit/s, and for a quarter of that speed after each "late". */
const BYTES_PER_MS = 5000;
const MOST_OVERTAKING_KEYS = 16;
const LARGE_VALUE = 256 * 1024;
const UNHEEDED = { onReply: ignore, onError: ignore };
/** One key's migration, bad argument, missing permission or size must not fail the calls beside it. */
const NOT_ALL_TOGETHER = /^(?:TRYAGAIN|BADARG|NOPERM) |size exceeded|too (?:many (?:arg|key)|large|big)/i;

/** One command in flight. It is sent again if a reply proves that it did not run, and once if it is repeatable. */
export class Batch implements Parcel {
  readonly weight: number;
  window: Window | undefined;
  private tries = 0;
  private lateTries = 0;
  private unfitTries = 0;
  private repeated = false;
  private asking = false;
  /** Absent unless it is waiting for a reply. */
  private lanes: Lanes | undefined;
  private mayLandUntil = 0;

  constructor(
    private readonly topology: Topology,
    private readonly command: Command,
    private readonly calls: Call[],
    private link: Link,
  ) {
    this.weight = command.fetches ? 0 : weightOf(calls);
  }

  get bytes(): boolean | undefined {
    return this.command.bytes;
  }

  get timely(): boolean {
    return this.command.timely === true;
  }

  get fetchesMuch(): boolean {
    return this.command.fetchesMuch === true;
  }

  send(): void {
    const link = this.route;
    if (!this.command.repeatable) link.probeIfIdle();
    if (link.connecting) link.afterConnect(() => this.send());
    else if (!link.lanes) this.fail(link.failure as Error);
    else {
      this.lanes = link.lanes;
      // A link of its own holds up nobody.
      if (this.command.via) this.sendOn(link.lanes.main);
      else link.lanes.admit(this);
    }
  }

  sendOn(connection: Connection): void {
    const { command, calls, link } = this;
    if (!command.via) link.readClockIfDue(connection);
    let deadline = 0;
    if (command.timely) {
      const sending = ((connection.unansweredBytes + this.weight) / BYTES_PER_MS) * 4 ** this.lateTries;
      const allowed = link.timeout + Math.floor(sending);
      deadline = Math.floor(link.clock.earliest()) + allowed;
      this.mayLandUntil = monotonic() + allowed + 1;
    }
    // Loading a script costs less than sending a large value twice.
    if (command.source && this.weight > LARGE_VALUE)
      connection.send("script", ["load", command.source], UNHEEDED);
    if (this.asking) connection.send("asking", [], UNHEEDED);
    connection.send(command.name, command.encode(calls, link, deadline), this);
  }

  /** A copy takes over its calls, and its own reply is dropped. */
  overtake(connection: Connection): void {
    const { lanes, command, calls } = this;
    if (!lanes || !command.fetches || command.fetchesMuch || calls.length > MOST_OVERTAKING_KEYS) return;
    const copy = this.forCalls(calls);
    this.lanes = undefined;
    copy.lanes = lanes;
    copy.sendOn(connection);
  }

  onReply(whole: unknown): void {
    const { calls, link, command, lanes } = this;
    if (!lanes) return;
    this.lanes = undefined;
    this.window?.answered(this);
    const replies = command.size && !command.oneReply ? (whole as unknown[]) : [whole];
    if (command.timely && (Array.isArray(replies[0]) ? replies[0][0] : replies[0]) === "late") {
      this.onLate();
      return;
    }
    // A reply just ahead of this one has shown that the node is no longer the primary.
    if (command.fetches && link.lanes !== lanes) {
      this.onUnfit(new Error("it is no longer the primary"));
      return;
    }
    link.noteReply();
    command.size?.learn(calls, replies);
    let refused: Call[] | undefined;
    for (let at = 0; at < calls.length; at++) {
      const reply = replies[at];
      const call = calls[at] as Call;
      if (!isReplyError(reply)) call.onReply(reply, link);
      else if (isUnfit(reply)) (refused ??= []).push(call);
      else call.onError(this.explain(reply));
    }
    // A script reports each key's error in that key's place, READONLY among them.
    if (refused) this.forCalls(refused).onUnfit(replies[calls.indexOf(refused[0] as Call)] as Error);
    // After a burst V8 allocates such lists in the old heap, where a dead one would keep all that it leads to alive
    // until a full collection. That costs a third of the throughput.
    if (calls.length > 1) calls.length = replies.length = 0;
  }

  onError(error: Error): void {
    if (!this.lanes) return;
    this.lanes = undefined;
    this.window?.answered(this);
    if (isReplyError(error)) this.onRefusal(error);
    else this.onLost(error);
  }

  fail(error: Error): void {
    const explained = this.explain(error);
    for (const call of this.calls) call.onError(explained);
  }

  private get route(): Link {
    return this.command.via?.(this.link) ?? this.link;
  }

  private onRefusal(error: Error): void {
    const { topology, command, calls } = this;
    const code = /^(?:ERR )?(\S*)/.exec(error.message)?.[1];
    if (++this.tries > MOST_TRIES) {
      this.fail(new RedisUnavailableError(`Redis kept turning a command away: ${error.message}`));
    } else if (code === "NOSCRIPT") {
      this.link.call("script", "load", command.source ?? "").then(this.send.bind(this), this.fail.bind(this));
    } else if (code === "MOVED" || code === "ASK") {
      this.asking = code === "ASK";
      void topology.redirect(this.link, error.message).then((link) => {
        this.link = link;
        this.send();
      });
    } else if (isUnfit(error)) {
      this.onUnfit(error);
    } else if (calls.length > 1 && (code === "CROSSSLOT" || NOT_ALL_TOGETHER.test(error.message))) {
      if (code === "CROSSSLOT") topology.noteShards(command.name, this.link);
      else if (/too many/i.test(error.message)) command.size?.keepBelow(calls.length);
      this.sendApart();
    } else if (code === "TRYAGAIN") {
      void topology.scheduler.sleep(TRY_AGAIN_AFTER).then(() => this.send());
    } else {
      this.fail(error);
    }
  }

  /** The connection ended first, so the command may have run, and may yet. */
  private onLost(error: Error): void {
    const { command, calls, route } = this;
    const safe = command.repeatable === true || calls.every((call) => call.beforeRepeat !== undefined);
    if (safe && !this.repeated && !route.failure) {
      this.repeated = true;
      for (const call of calls) call.beforeRepeat?.();
      this.send();
      return;
    }
    // Its callers' next change must not be overtaken by it, so they are told only once it can no longer land.
    const left = this.mayLandUntil - monotonic();
    if (left > 0) void this.topology.scheduler.sleep(left).then(() => this.fail(error));
    else this.fail(error);
  }

  /** It did not run, and the next connection may reach a server that can run it. */
  private onUnfit(error: Error): void {
    const { route } = this;
    route.retire(error);
    if (++this.unfitTries < MOST_UNFIT_TRIES) this.send();
    else this.fail(route.unavailable(error));
  }

  /** Its callers still wait, as after a stall of this process, so it may go again under a new deadline. */
  private onLate(): void {
    const { clock, endpoint } = this.link;
    clock.distrust();
    if (++this.lateTries < MOST_LATE_TRIES) this.send();
    else this.fail(new RedisUnavailableError(`The write reached Redis at ${endpoint.address} too late`));
  }

  /** Each call in a command of its own. Those of one key go in turn, since any of them may be sent again. */
  private sendApart(): void {
    const byKey = new Map<string, Call[]>();
    for (const call of this.calls) byKey.set(call.key, [...(byKey.get(call.key) ?? []), call]);
    const sendFirst = ([call, ...rest]: Call[]): void => {
      if (call) this.forCalls([new Followed(call, () => sendFirst(rest))]).send();
    };
    byKey.forEach(sendFirst);
  }

  private forCalls(calls: Call[]): Batch {
    const batch = new Batch(this.topology, this.command, calls, this.link);
    batch.unfitTries = this.unfitTries;
    batch.repeated = this.repeated;
    return batch;
  }

  private explain(error: Error): Error {
    const badArgument = /^(?:ERR )?BADARG (.*)/s.exec(error.message)?.[1];
    return badArgument === undefined ? this.link.explain(error) : new InvalidArgumentError(badArgument);
  }
}

/** The same call, with `after` to run once it has been told its outcome. */
export class Followed implements Call {
  readonly key: string;
  readonly args: Call["args"];
  readonly beforeRepeat: Call["beforeRepeat"];

  constructor(
    private readonly call: Call,
    private readonly after: (failed: boolean) => void,
  ) {
    this.key = call.key;
    this.args = call.args;
    this.beforeRepeat = call.beforeRepeat?.bind(call);
  }

  onReply(reply: unknown, link: Link): void {
    this.call.onReply(reply, link);
    this.after(false);
  }

  onError(error: Error): void {
    this.call.onError(error);
    this.after(true);
  }
}

const LONG_TEXT = 16 * 1024;

/** About the bytes of a call's arguments. */
export function sizeOf({ args }: Call): number {
  let size = 0;
  for (const arg of args) {
    if (typeof arg !== "string" && typeof arg !== "object") continue;
    size += arg.length < LONG_TEXT ? arg.length : Buffer.byteLength(arg);
  }
  return size;
}

function weightOf(calls: readonly Call[]): number {
  let weight = 200;
  for (const call of calls) weight += sizeOf(call) + call.key.length;
  return weight;
}

/** Larger replies stall Redis, and hold more decoded values at once than the young heap has room for. */
const REPLY_BYTES = 64 * 1024;
const MOST_LARGE_KEYS = 10_000;

/** How many keys a command may carry. A reply's size is not known ahead, so it goes by the latest ones. */
export class CommandSize {
  keys: number;

  constructor(
    private mostKeys: number,
    /** The keys whose latest reply was large. */
    readonly large = new Set<string>(),
  ) {
    this.keys = mostKeys;
  }

  /** Shrinks at once, and grows back by a quarter at a time. */
  learn(calls: readonly Call[], replies: readonly unknown[]): void {
    const { large } = this;
    let bytes = 1;
    for (let at = 0; at < replies.length; at++) {
      const reply = replies[at];
      const text: unknown = Array.isArray(reply) ? reply[1] : reply;
      const length = typeof text === "string" || text instanceof Buffer ? text.length : 0;
      bytes += length;
      if (length > LARGE_VALUE) {
        if (large.size >= MOST_LARGE_KEYS) large.clear();
        large.add((calls[at] as Call).key);
      } else if (large.size > 0 && this.mostKeys === 1) large.delete((calls[at] as Call).key);
    }
    const fit = Math.ceil((REPLY_BYTES * replies.length) / bytes);
    this.keys = Math.min(fit, Math.ceil(this.keys * 1.25), this.mostKeys);
  }

  /** The server has refused a command of this many keys. */
  keepBelow(keys: number): void {
    this.mostKeys = Math.min(this.mostKeys, Math.ceil(keys / 2));
    this.keys = Math.min(this.keys, this.mostKeys);
  }
}
