import Denque from "denque";
import { Command, type Redis } from "ioredis";

export type WireArgument = string | Buffer;

/** One command's outcome. Exactly one of the two is called. */
export interface Request {
  onReply(reply: unknown): void;
  onError(error: Error): void;
}

/** Silence is counted in ticks rather than measured, so a stalled event loop is not taken for a timeout. */
const TICKS_PER_TIMEOUT = 10;
/** A node that answers, but this far behind, is no use either. */
const TICKS_BEHIND = 4 * TICKS_PER_TIMEOUT;
/** A burst of this process's own making is not the node's fault: a command gets more time for those ahead of it. */
const AHEAD_PER_TICK = 16;
const MOST_EXTRA_TICKS = 16 * TICKS_PER_TIMEOUT;

const AS_TEXT = { replyEncoding: "utf8" } as const;

/** One connection, from its first byte to its last, with one watchdog for all commands in flight. */
export class Session {
  /** Oldest first, which is the order of their replies. */
  private readonly inFlight = new Denque<{ request: Request; dueAt: number }>();
  private watchdog: NodeJS.Timeout | undefined;
  private ticks = 0;
  private heardAt = 0;
  private bytesHeard = 0;
  private ended = false;

  constructor(
    readonly redis: Redis,
    private readonly timeout: number,
    private readonly onEnd: (cause: Error, unanswered: Request[]) => void,
  ) {
    redis.on("error", (error: Error) => {
      this.end(error);
    });
    redis.on("close", () => {
      this.end(new Error("the connection closed"));
    });
  }

  get busy(): boolean {
    return !this.inFlight.isEmpty();
  }

  send(name: string, args: WireArgument[], request: Request): void {
    if (this.inFlight.isEmpty()) this.heardAt = this.ticks + 1;
    const extra = Math.min(this.inFlight.length / AHEAD_PER_TICK, MOST_EXTRA_TICKS);
    this.inFlight.push({ request, dueAt: this.ticks + TICKS_BEHIND + Math.floor(extra) });
    this.watchdog ??= setInterval(this.tick, this.timeout / TICKS_PER_TIMEOUT);
    (this.redis.sendCommand(commandOf(name, args)) as Promise<unknown>).then(
      (reply) => {
        if (this.inFlight.shift()) request.onReply(reply);
      },
      (error: unknown) => {
        const failure = error as Error;
        if (failure.name !== "ReplyError" || /^(READONLY|LOADING|BUSY|MASTERDOWN) /.test(failure.message)) {
          this.end(failure);
        } else if (this.inFlight.shift()) request.onError(failure);
      },
    );
  }

  end(cause: Error): void {
    if (this.ended) return;
    this.ended = true;
    clearInterval(this.watchdog);
    this.redis.disconnect();
    const unanswered = this.inFlight.toArray().map(({ request }) => request);
    this.inFlight.clear();
    this.onEnd(cause, unanswered);
  }

  private readonly tick = (): void => {
    const dueAt = this.inFlight.peekFront()?.dueAt;
    if (dueAt === undefined) {
      clearInterval(this.watchdog);
      this.watchdog = undefined;
      return;
    }
    this.ticks++;
    const { bytesRead } = this.redis.stream;
    if (bytesRead !== this.bytesHeard) this.heardAt = this.ticks;
    this.bytesHeard = bytesRead;
    if (this.ticks - this.heardAt >= TICKS_PER_TIMEOUT || this.ticks >= dueAt) {
      this.end(new Silence(this.timeout));
    }
  };
}

/** The constructor flattens its arguments, which costs a tenth of a hit; text needs nothing done to it. */
function commandOf(name: string, args: WireArgument[]): Command {
  if (args.some((arg) => typeof arg !== "string")) return new Command(name, args, AS_TEXT);
  const command = new Command(name, [], AS_TEXT);
  command.args = args;
  return command;
}

export class Silence extends Error {
  constructor(timeout: number) {
    super(`no reply within ${String(timeout)} ms`);
  }
}
