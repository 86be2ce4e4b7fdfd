import { parseDuration } from "../../input/duration";
import { invalid } from "../../input/invalid";
import type { Space } from "../space";
import type { Delete } from "./undelivered";

const MOST_SCHEDULED = 500_000;
const LONGEST_DELAY = 3_600_000;
const WAITED_FOR = 1000;

export function againAfterOf(given: unknown): number {
  const delay = parseDuration(given, "againAfter");
  if (delay > LONGEST_DELAY) throw invalid("againAfter", "at most 1 hour", given);
  return delay;
}

/** The second half of each delayed double delete. When its time comes it joins the retried deletes. */
export class SecondDeletes {
  private readonly scheduled = new Map<NodeJS.Timeout, { item: Delete; at: number }>();
  /** Kept while the map is nearly full: a new iterator would step over every deleted slot again. */
  private oldest: Iterator<NodeJS.Timeout> | undefined;

  constructor(private readonly space: Space) {
    // Those that fall due soon are waited for. For the rest, an early delete is better than none.
    space.core.life.onClosing(() => {
      for (const [timer, { at }] of this.scheduled) if (at > Date.now() + WAITED_FOR) this.run(timer);
    });
    space.core.life.onClosed(() => {
      for (const timer of this.scheduled.keys()) clearTimeout(timer);
    });
  }

  schedule(item: Delete, delay: number): void {
    if (this.scheduled.size >= MOST_SCHEDULED) {
      this.run((this.oldest ??= this.scheduled.keys()).next().value as NodeJS.Timeout);
    } else if (this.scheduled.size < MOST_SCHEDULED / 2) {
      this.oldest = undefined;
    }
    const timer = setTimeout(() => {
      this.run(timer);
    }, delay);
    this.scheduled.set(timer, { item, at: Date.now() + delay });
    this.space.core.life.begin();
    if (this.space.core.life.closing && delay > WAITED_FOR) this.run(timer);
  }

  private run(timer: NodeJS.Timeout): void {
    const { item } = this.scheduled.get(timer) as { item: Delete };
    clearTimeout(timer);
    this.scheduled.delete(timer);
    this.space.changes.undelivered.add(item, 0);
    this.space.core.life.end();
  }
}
