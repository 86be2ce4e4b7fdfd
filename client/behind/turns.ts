import type { Work } from "../core/work";

interface Turn {
  write: () => Promise<void>;
  readonly done: Promise<void>;
}

/**
 * Keeps one key's writes in call order. Only the last value matters, so a write that still waits for its turn
 * is replaced by the next, and shares its outcome: a key has one write running and at most one waiting.
 */
export class Turns {
  private readonly last = new Map<string, Promise<void>>();
  private readonly waiting = new Map<string, Turn>();

  constructor(private readonly calls: Work) {}

  run(id: string, write: () => Promise<void>): Promise<void> {
    const waiting = this.waiting.get(id);
    if (waiting) {
      waiting.write = write;
      return waiting.done;
    }
    const before = this.last.get(id);
    const done = before ? this.after(before, id, write) : write();
    const end = (): void => {
      if (this.last.get(id) === done) this.last.delete(id);
      this.calls.end();
    };
    this.last.set(id, done);
    this.calls.begin();
    done.then(end, end);
    return done;
  }

  /** Resolves when the writes made so far have ended, well or not. */
  async ended(): Promise<void> {
    await Promise.allSettled(this.last.values());
  }

  private after(before: Promise<void>, id: string, write: () => Promise<void>): Promise<void> {
    const begin = (): Promise<void> => {
      this.waiting.delete(id);
      return turn.write();
    };
    const turn: Turn = { write, done: before.then(begin, begin) };
    this.waiting.set(id, turn);
    return turn.done;
  }
}
