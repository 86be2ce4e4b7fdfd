import type { Call, Command } from "./batch";

/** What a queue needs of the runner. */
export interface Dispatcher {
  /** Asks for `queue.flush()` at the end of this tick. */
  schedule(queue: Queue): void;
  dispatch(command: Command, calls: Call[]): void;
  /** Whether calls must be sorted by slot, so that a full queue is not yet a full command. */
  readonly sorting: boolean;
}

/** No command carries much more than this, so that none stalls Redis. A larger value travels alone. */
const MOST_BYTES = 256 * 1024;

/** The calls of one tick that will share a command. */
export class Queue {
  /** Rises whenever calls leave: a call is unsent for as long as this stays the same. */
  round = 0;
  private calls: Call[] = [];
  private bytes = 0;
  private scheduled = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    readonly command: Command,
  ) {}

  add(call: Call): void {
    this.calls.push(call);
    this.bytes += sizeOf(call);
    if (
      this.bytes >= MOST_BYTES ||
      (this.calls.length >= this.command.size.keys && !this.dispatcher.sorting)
    ) {
      // Sending now lets Redis work on this command while the next one fills.
      this.send();
    } else if (!this.scheduled) {
      this.scheduled = true;
      this.dispatcher.schedule(this);
    }
  }

  flush(): void {
    this.scheduled = false;
    if (this.calls.length > 0) this.send();
  }

  /** How many of `calls`, from the first, fit in one command. */
  fit(calls: readonly Call[]): number {
    let bytes = 0;
    const over = calls.findIndex((call) => (bytes += sizeOf(call)) > MOST_BYTES);
    return over === -1 ? calls.length : Math.max(over, 1);
  }

  private send(): void {
    const { calls } = this;
    this.calls = [];
    this.bytes = 0;
    this.round++;
    this.dispatcher.dispatch(this.command, calls);
  }
}

function sizeOf({ args }: Call): number {
  let size = 0;
  for (const arg of args) if (typeof arg === "string" || typeof arg === "object") size += arg.length;
  return size;
}
