import Denque from "denque";
import type { Redis } from "ioredis";
import { detached } from "../core/context";
import { ignore } from "../core/errors";
import { monotonic, nextTick, Timer, type Scheduler } from "../core/time";
import type { Credentials } from "./address";
import { keepRealTicks } from "./real-ticks";
import { WireCommand, type WireArgument } from "./wire";

/** One command's outcome. Exactly one of `onReply` and `onError` is called. */
export interface Request {
  /** The reply holds Buffers in place of text. */
  readonly bytes?: boolean | undefined;
  /** About its size in bytes, if that can be large. */
  readonly weight?: number;
  onReply(reply: unknown): void;
  onError(error: Error): void;
  /** Offers it another connection, while a large reply holds up its own. */
  overtake?(connection: Connection): void;
}

/** Silence is counted in ticks rather than measured, so a stalled event loop is not taken for a timeout. */
const TICKS_PER_TIMEOUT = 10;
/** A node that answers, but this far behind, is no use either. */
const TICKS_BEHIND = 4 * TICKS_PER_TIMEOUT;
/** A burst of this process's own making is not the node's fault: a command gets more time for those ahead of it. */
const AHEAD_PER_TICK = 16;
const MOST_EXTRA_TICKS = 16 * TICKS_PER_TIMEOUT;
/** Time that is spent on a transfer at 4 Mbit/s or more is not the node's silence or slowness. */
const SLOWEST_BYTES_PER_MS = 500;
/** A reply clogs its connection when it is still arriving this long after its first so many bytes. */
const CLOGS_AFTER = { bytes: 128 * 1024, ms: 15 };

export class Silence extends Error {
  constructor(timeout: number) {
    super(`no reply within ${timeout} ms`);
  }
}

export function isReplyError(error: unknown): error is Error & { name: "ReplyError" } {
  return typeof error === "object" && (error as Partial<Error> | null)?.name === "ReplyError";
}

/** A reply which says that this server cannot serve, whatever the command, and so has not run it. */
export function isUnfit(error: Error): boolean {
  return isReplyError(error) && /^(READONLY|LOADING|BUSY|MASTERDOWN|UNBLOCKED) /.test(error.message);
}

/** One socket, from its first byte to its last, with one watchdog for all commands in flight. */
export class Connection {
  /** The weight of the commands in flight. */
  unansweredBytes = 0;
  /** When its latest bytes arrived. */
  heardAt = 0;
  /** A large reply is arriving slowly. */
  clogged = false;
  onClogged: () => void = ignore;
  /** Oldest first, which is the order of their replies. */
  private readonly inFlight = new Denque<{ request: Request; dueAt: number }>();
  private readonly watchdog: Timer;
  /** Counts only the ticks that no transfer explains. */
  private ticks = 0;
  private silentTicks = 0;
  /** Since the latest tick, and since the latest reply. */
  private bytesOfTick = 0;
  private bytesOfReply = 0;
  private largeSince = 0;
  private retiredBy: Error | undefined;
  private failure: Error | undefined;

  /** `onEnd` gives the error with which unanswered commands fail. */
  constructor(
    private readonly redis: Redis,
    readonly timeout: number,
    scheduler: Scheduler,
    private readonly onEnd: (cause: Error) => Error = (cause) => cause,
  ) {
    this.watchdog = new Timer(scheduler, () => this.tick());
    keepRealTicks(redis);
    redis.on("error", (error: Error) => this.end(error));
    redis.on("close", () => this.end(new Error("the connection closed")));
  }

  get busy(): boolean {
    return !this.inFlight.isEmpty();
  }

  get unanswered(): number {
    return this.inFlight.length;
  }

  /** Whether it has not ended yet. */
  get isOpen(): boolean {
    return this.failure === undefined;
  }

  async open(credentials?: Credentials): Promise<void> {
    if (this.failure) throw this.failure;
    Object.assign(this.redis.options, credentials);
    await detached(() => this.redis.connect()).catch((error: unknown) => {
      // ioredis rejects with "Connection is closed", and gives the cause only to its listeners.
      this.end(error as Error);
      throw this.failure as Error;
    });
    this.redis.stream.on("data", this.onData);
  }

  /** The outcome is told in no caller's context, since one command may carry the keys of many. */
  send(name: string, args: WireArgument[], request: Request): void {
    if (this.failure) {
      request.onError(this.failure);
      return;
    }
    if (this.inFlight.isEmpty()) this.silentTicks = -1;
    this.unansweredBytes += request.weight ?? 0;
    const ahead = Math.min(this.inFlight.length / AHEAD_PER_TICK, MOST_EXTRA_TICKS);
    const extra = Math.floor(ahead) + this.ticksFor(this.unansweredBytes);
    this.inFlight.push({ request, dueAt: this.ticks + TICKS_BEHIND + extra });
    if (this.watchdog.place < 0) this.watchdog.ringWithin(this.timeout / TICKS_PER_TIMEOUT);
    const reply = this.redis.sendCommand(new WireCommand(name, args, request.bytes)) as Promise<unknown>;
    void detached(() => reply.then(this.onReply, this.onError));
  }

  call(name: string, ...args: WireArgument[]): Promise<unknown> {
    return new Promise((onReply, onError) => this.send(name, args, { onReply, onError }));
  }

  /** The requests that wait behind the oldest. */
  behind(): Request[] {
    return this.inFlight
      .toArray()
      .slice(1)
      .map(({ request }) => request);
  }

  onMessage(listener: (channel: string, message: string) => void): void {
    this.redis.on("message", listener);
  }

  /** Joins the commands of this tick into one socket write. */
  cork(): void {
    const { stream } = this.redis;
    if (stream.writableCorked > 0) return;
    stream.cork();
    nextTick(() => stream.uncork());
  }

  endWhenAnswered(cause: Error): void {
    this.retiredBy = cause;
    if (!this.busy) this.end(cause);
  }

  end(cause: Error): void {
    if (this.failure) return;
    this.failure = cause;
    this.watchdog.clear();
    this.redis.disconnect();
    const unanswered = this.inFlight.toArray();
    this.inFlight.clear();
    const error = this.onEnd(cause);
    for (const { request } of unanswered) request.onError(error);
  }

  private readonly onReply = (reply: unknown): void => {
    this.answered()?.onReply(reply);
    if (this.retiredBy) this.endWhenAnswered(this.retiredBy);
  };

  private readonly onError = (error: unknown): void => {
    if (isReplyError(error)) this.answered()?.onError(error);
    else this.end(error as Error);
    if (this.retiredBy) this.endWhenAnswered(this.retiredBy);
  };

  private answered(): Request | undefined {
    const request = this.inFlight.shift()?.request;
    this.unansweredBytes -= request?.weight ?? 0;
    this.bytesOfReply = 0;
    this.clogged = false;
    return request;
  }

  private readonly onData = ({ length }: Buffer): void => {
    this.heardAt = monotonic();
    this.bytesOfTick += length;
    if (!this.busy) return;
    if (this.bytesOfReply < CLOGS_AFTER.bytes) this.largeSince = this.heardAt;
    this.bytesOfReply += length;
    if (this.clogged || this.heardAt - this.largeSince < CLOGS_AFTER.ms) return;
    this.clogged = true;
    this.onClogged();
  };

  /** How long so many bytes may take on their way. */
  private ticksFor(bytes: number): number {
    return Math.floor((bytes / SLOWEST_BYTES_PER_MS / this.timeout) * TICKS_PER_TIMEOUT);
  }

  private tick(): void {
    const oldest = this.inFlight.peekFront();
    if (!oldest) return;
    if (this.ticksFor(this.bytesOfTick) === 0) this.ticks++;
    this.silentTicks = this.bytesOfTick > 0 ? 0 : this.silentTicks + 1;
    this.bytesOfTick = 0;
    const silent = this.silentTicks >= TICKS_PER_TIMEOUT + this.ticksFor(oldest.request.weight ?? 0);
    if (silent || this.ticks >= oldest.dueAt) this.end(new Silence(this.timeout));
    else this.watchdog.ringWithin(this.timeout / TICKS_PER_TIMEOUT);
  }
}
