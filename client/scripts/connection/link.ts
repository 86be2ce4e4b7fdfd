import type { Redis } from "ioredis";
import { ClosedError, RedisRefusedError, RedisUnavailableError } from "../../errors";
import { Clock } from "./clock";
import { identify, type Identity } from "./identity";
import { Session, Silence, type Request, type WireArgument } from "./session";
import type { Endpoint } from "./source";

export interface LinkListener {
  /** Runs before any waiting call is sent. `replaced`: another Redis process answers than before. */
  onUp(link: Link, identity: Identity, replaced: boolean, redis: Redis): void;
  onDown(link: Link, error: Error): void;
}

const LONGEST_PAUSE = 500;
const STEPS = 10;

/**
 * The way to one node, across reconnects. It is also that node's circuit breaker: while it is down calls
 * fail at once, and the handshake of each new connection is the probe.
 */
export class Link {
  readonly clock = new Clock();
  /** Records older than this came from a snapshot and are not trusted. */
  notBefore = 0;
  /** The upper bound of Redis's clock when the latest batch of replies arrived. */
  repliedAt = 0;
  /** Why calls fail at once, while they do. */
  failure: Error | undefined;
  private session: Session | undefined;
  private attempt: Session | undefined;
  private waiting: (() => void)[] = [];
  private timers: NodeJS.Timeout[] = [];
  private failedAttempts = 0;
  private runId: string | undefined;
  private closed = false;

  constructor(
    readonly endpoint: Endpoint,
    readonly timeout: number,
    private readonly listener: LinkListener,
  ) {
    this.connect();
  }

  get up(): boolean {
    return this.session !== undefined;
  }

  get busy(): boolean {
    return this.session?.busy === true;
  }

  /** Neither up nor known to be down: calls wait, briefly, with `afterConnect`. */
  get connecting(): boolean {
    return this.session === undefined && this.failure === undefined;
  }

  /** On Redis's clock: a write sent now must not land after this, since its caller may have given up. */
  deadline(): number {
    return Math.floor(this.clock.earliest()) + this.timeout;
  }

  afterConnect(resume: () => void): void {
    this.waiting.push(resume);
  }

  send(name: string, args: WireArgument[], request: Request): void {
    if (this.session) this.session.send(name, args, request);
    else if (this.failure) request.onError(this.failure);
    else this.afterConnect(this.send.bind(this, name, args, request));
  }

  /** Any one command, for work off the hot path. */
  call(name: string, ...args: WireArgument[]): Promise<unknown> {
    return new Promise((onReply, reject) => {
      const onError = (error: Error): void => {
        reject(this.explain(error));
      };
      this.send(name, args, { onReply, onError });
    });
  }

  /** Wraps an error reply; Breakwater's own errors pass through. */
  explain(error: Error): Error {
    if (error.name !== "ReplyError") return error;
    const Kind = error.message.startsWith("CLUSTERDOWN") ? RedisUnavailableError : RedisRefusedError;
    // The reply is not kept as the cause: ioredis attaches the command's arguments, values included.
    return new Kind(`Redis at ${this.endpoint.address} refused: ${error.message}`);
  }

  /** Sent ahead of a command, so that its reply is judged by the new reading. */
  readClockIfDue(): void {
    if (!this.session || !this.clock.due) return;
    this.session.send("time", [], {
      onReply: this.clock.ask(),
      onError: this.clock.distrust.bind(this.clock),
    });
  }

  /** Joins the commands of this tick into one socket write. */
  cork(): void {
    const stream = this.session?.redis.stream;
    if (!stream || stream.writableCorked > 0) return;
    stream.cork();
    process.nextTick(stream.uncork.bind(stream));
  }

  /** Replaces a connection that is suspected of being dead. */
  redial(): void {
    this.session?.end(new Error("the connection was replaced"));
  }

  close(reason: Error = new ClosedError()): void {
    this.closed = true;
    this.failure = reason;
    this.clearTimers();
    (this.session ?? this.attempt)?.end(reason);
    this.resume();
  }

  private connect(): void {
    const session = new Session(this.endpoint.dial(), this.timeout, this.onEnd);
    this.attempt = session;
    // A connection takes several round trips, so callers wait longer for it than for a command.
    const patience = Math.max(2 * this.timeout, 1000);
    this.afterSteps(patience / STEPS, STEPS, () => {
      this.goDown(new Silence(patience));
      this.afterSteps(patience / STEPS, STEPS, session.end.bind(session, new Silence(2 * patience)));
    });
    this.handshake(session).catch((error: unknown) => {
      session.end(error as Error);
    });
  }

  private async handshake(session: Session): Promise<void> {
    const { redis } = session;
    await redis.connect();
    const setClock = this.clock.ask();
    // PING is refused while the node loads its data; INFO and TIME are not.
    const [info, time] = await Promise.all([redis.info(), redis.time(), redis.ping()]);
    if (this.attempt !== session) return;
    setClock(time);
    const identity = identify(info, Number(time[0]) * 1000 + Number(time[1]) / 1000);
    if (identity.isReplica && !identity.inCluster) throw new Error("it is a replica, not a primary");
    this.clearTimers();
    // What was stored before `restoredAt` would be ignored by every process, so the rest of that second is waited out.
    const early = Math.min(identity.restoredAt - this.clock.earliest(), 1000);
    if (early > 0) await new Promise<void>(this.after.bind(this, early + 1));
    const replaced = this.runId !== undefined && this.runId !== identity.runId;
    this.runId = identity.runId;
    this.session = session;
    this.attempt = this.failure = undefined;
    this.failedAttempts = 0;
    this.listener.onUp(this, identity, replaced, redis);
    this.resume();
  }

  private readonly onEnd = (cause: Error, unanswered: Request[]): void => {
    // A connection that merely closed, as idle ones do, gets one try before callers are turned away.
    const mayRecover = this.up && !(cause instanceof Silence);
    this.session = this.attempt = undefined;
    this.clearTimers();
    if (!this.closed) {
      if (!mayRecover) this.goDown(cause);
      const pause = Math.min(10 * 2 ** this.failedAttempts++, LONGEST_PAUSE);
      this.after(pause * (0.5 + Math.random() / 2), this.connect.bind(this));
    }
    const error = this.failure ?? this.unavailable(cause);
    for (const request of unanswered) request.onError(error);
  };

  private goDown(cause: Error): void {
    this.failure = this.unavailable(cause);
    this.listener.onDown(this, this.failure);
    this.resume();
  }

  private unavailable({ name, message }: Error): Error {
    const Kind =
      name === "ReplyError" && /^(NOPERM|NOAUTH|WRONGPASS)/.test(message)
        ? RedisRefusedError
        : RedisUnavailableError;
    return new Kind(`Redis at ${this.endpoint.address} is unavailable: ${message}`);
  }

  private resume(): void {
    for (const resume of this.waiting.splice(0)) resume();
  }

  /** The extra turn of the event loop lets replies that arrived during a stall be read first. */
  private after(delay: number, action: () => void): void {
    const { timers } = this;
    const run = (): void => {
      if (this.timers === timers) action();
    };
    timers.push(setTimeout(() => setImmediate(run), delay));
  }

  /** A stall of the event loop, as while an application starts, uses up only one of the steps. */
  private afterSteps(step: number, left: number, action: () => void): void {
    this.after(step, left > 1 ? this.afterSteps.bind(this, step, left - 1, action) : action);
  }

  private clearTimers(): void {
    this.timers.forEach(clearTimeout);
    this.timers = [];
  }
}
