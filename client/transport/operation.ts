import { RedisUnavailableError } from "../core/errors";
import type { KeyOrder, Worker } from "../core/key-order";
import { nextTick } from "../core/time";
import type { Argument, Script } from "../scripts/script";
import { CommandSize, Followed, sizeOf, type Call, type Command } from "./batch";
import type { Link } from "./link";
import { UnsentKeys } from "./sharing";

/** A command that takes many keys and replies once for each. */
export type BatchCommand = Command & { readonly size: CommandSize };

export interface Flushable {
  /** Sends the calls that have gathered, and returns their number. */
  flush(): number;
}

/** What an operation needs of the transport. */
export interface Dispatcher {
  /** Asks for `operation.flush()` at the end of this tick. */
  flushSoon(operation: Flushable): void;
  dispatch(command: Command, calls: Call[], keysEach: number): void;
  /** Whether calls must be sorted by slot, so that a full queue is not yet a full command. */
  sorts(command: Command): boolean;
  /** Whether Redis is about to run out of this process's commands. */
  readonly runsDry: boolean;
}

/** The operation that `prepare` makes of a generated script. */
export type OperationOf<S> =
  S extends Script<infer Args, never, infer Reply> ? Operation<Args, Reply> : never;

/** No command carries much more than this, so that none stalls Redis. A larger value travels alone. */
const MOST_BYTES = 256 * 1024;
const MOST_WAITING = 100_000;
/** Commands of so few keys have large replies. They leave together at the end of the tick, and fetch no key twice. */
const FEW_KEYS = 16;
/** A script does not wait for more keys than this, if Redis would idle meanwhile. */
const ENOUGH_KEYS = 32;

/** A command with its settings. Calls made in one tick share commands. */
export class Operation<Args extends Argument[], Reply> implements Worker<Call> {
  /** Rises whenever calls leave: a call is unsent for as long as this stays the same. */
  round = 0;
  private unsent: Call[] = [];
  private bytes = 0;
  private flushing = false;
  private readonly keys: UnsentKeys | undefined;
  /** For the keys that are known to hold large values, each of which gets a command to itself. */
  private apart: Operation<Args, Reply> | undefined;

  /**
   * With `order`, a key has one command in flight at a time. Pipelining would let a later write overtake one
   * that is sent again after `NOSCRIPT` or a redirect.
   */
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly command: BatchCommand,
    private readonly order?: KeyOrder,
  ) {
    this.keys = (command.fetches ?? command.shares) ? new UnsentKeys() : undefined;
  }

  call(key: string, ...args: Args): Promise<Reply> {
    return new Promise((onReply, onError) => this.send({ key, args, onReply, onError }));
  }

  /** `call`, with the node that answered. See `Call` for the last argument. */
  callAt(key: string, args: Args, beforeRepeat?: () => void): Promise<readonly [Reply, Link]> {
    return new Promise((resolve, onError) => {
      this.send({ key, args, beforeRepeat, onReply: (reply, link) => resolve([reply, link]), onError });
    });
  }

  /** One promise for many keys, without their replies. It rejects as soon as one of them fails. */
  callEach(keys: readonly string[], args: Args): Promise<void> {
    return new Promise((resolve, onError) => {
      let left = keys.length;
      if (left === 0) resolve();
      const onReply = (): void => {
        if (--left === 0) resolve();
      };
      for (const key of keys) this.send({ key, args, onReply, onError });
    });
  }

  /** `call` without the promise, for hot paths. While Redis is down `onError` may run before this returns. */
  send(call: Call<Reply, Args>): void {
    const { order } = this;
    if (!order) this.gather(call);
    else if (!call.ready && order.take(call.key))
      this.gather(new Followed(call, (failed) => endTurn(failed, () => order.next(call.key))));
    else if (order.waiting < MOST_WAITING || !order.has(call.key)) order.add<Call>(call.key, this, call);
    else call.onError(new RedisUnavailableError(`${MOST_WAITING} writes are already waiting for Redis`));
  }

  flush(): number {
    const calls = this.unsent.length;
    this.flushing = false;
    if (calls > 0) this.dispatch();
    return calls;
  }

  joins(ahead: readonly Call[], call: Call): boolean {
    if (ahead.length >= this.command.size.keys) return false;
    return ahead.reduce((bytes, each) => bytes + sizeOf(each), sizeOf(call)) <= MOST_BYTES;
  }

  /** Sends one key's calls, whose turn has come. Several go as a command of their own, which keeps them together. */
  run(calls: Call[], done: () => void): void {
    let unanswered = calls.length;
    const answered = (failed: boolean): void => {
      if (--unanswered === 0) endTurn(failed, done);
    };
    const sent = calls.map((call) => new Followed(call, answered));
    if (!calls.some((call) => call.ready !== undefined)) {
      this.sendTogether(sent);
      return;
    }
    void Promise.allSettled(calls.map(async (call) => call.ready)).then((outcomes) => {
      outcomes.forEach((outcome, at) => {
        if (outcome.status === "rejected") sent[at]?.onError(outcome.reason as Error);
      });
      this.sendTogether(sent.filter((_, at) => outcomes[at]?.status === "fulfilled"));
    });
  }

  private sendTogether(calls: Call[]): void {
    if (calls.length > 1) this.dispatcher.dispatch(this.command, calls, calls.length);
    else if (calls[0]) this.gather(calls[0]);
  }

  private gather(call: Call): void {
    const { command } = this;
    const { size } = command;
    if (size.large.size > 0 && !command.fetchesMuch && !this.order && size.large.has(call.key)) {
      const alone = { size: new CommandSize(1, size.large), fetchesMuch: true };
      (this.apart ??= new Operation(this.dispatcher, { ...command, ...alone })).gather(call);
      return;
    }
    if (this.keys) {
      if (this.keys.join(call, this.unsent)) return;
    } else {
      const bytes = sizeOf(call);
      if (this.bytes + bytes > MOST_BYTES && this.unsent.length > 0) this.dispatch();
      this.bytes += bytes;
    }
    const keys = this.unsent.push(call);
    const full =
      keys >= size.keys
        ? size.keys > FEW_KEYS
        : keys === ENOUGH_KEYS && command.source !== undefined && this.dispatcher.runsDry;
    // Sending now lets Redis work on this command while the next one fills.
    if ((full && !this.dispatcher.sorts(command)) || this.bytes >= MOST_BYTES) this.dispatch();
    else if (!this.flushing) {
      this.flushing = true;
      this.dispatcher.flushSoon(this);
    }
  }

  private dispatch(): void {
    const { unsent } = this;
    this.unsent = [];
    this.keys?.clear();
    this.bytes = 0;
    this.round++;
    this.dispatcher.dispatch(this.command, unsent, this.command.size.keys);
  }
}

/** Not at once after a failure: while Redis is down, a long line would fail by recursion. */
function endTurn(failed: boolean, next: () => void): void {
  if (failed) nextTick(next);
  else next();
}

/**
 * The calls of an operation that have not been sent yet, by name. Only these may be shared: one that has
 * left could have run before a change that the newcomer has already seen resolve.
 */
export class Unsent<Value> {
  private values = new Map<string, Value>();
  private round = -1;

  constructor(private readonly operation: { readonly round: number }) {}

  /** The unsent call of this name, or else the one that `call` makes. */
  share(name: string, call: () => Value): Value {
    const { round } = this.operation;
    if (this.round !== round) this.values = new Map();
    this.round = round;
    const { values } = this;
    let value = values.get(name);
    // If the call is sent at once, its round is over and these values are never read.
    if (value === undefined) values.set(name, (value = call()));
    return value;
  }
}
