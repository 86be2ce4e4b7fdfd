import { performance } from "node:perf_hooks";
import { isOlder } from "../../../lua-src/entry/versions";
import type { Timed } from "../../core/sweeper";
import { DeletesUndeliveredError } from "../errors";
import type { Space } from "../space";

/** A delete of one entry, of a tag's entries, or with neither of the whole cache. */
export interface Delete {
  readonly id?: string;
  readonly tag?: string;
  readonly version?: string | undefined;
  readonly copies?: number;
}

interface Queued {
  readonly item: Delete;
  readonly notBefore: number;
}

/** Past this the queue becomes one `clear()`. */
const MOST_QUEUED = 250_000;
const AT_ONCE = 2000;
const FIRST_RETRY = 50;
const LONGEST_RETRY = 2000;
const EVERYTHING = "*";

const nameOf = ({ id, tag }: Delete): string =>
  id === undefined ? (tag === undefined ? EVERYTHING : `t${tag}`) : `e${id}`;

/** Deletes that Redis has yet to confirm. Until it does, this process treats what they cover as absent. */
export class Undelivered implements Timed {
  due = Infinity;
  place = -1;
  private readonly queue = new Map<string, Queued>();
  private delivering = false;
  private failures = 0;

  constructor(
    private readonly space: Space,
    private readonly deliver: (item: Delete) => Promise<void>,
  ) {
    const hurry = (): void => {
      this.due = this.failures = 0;
    };
    space.core.topology.on("up", hurry);
    space.core.life.onClosing(hurry);
    space.core.life.onClosed(this.report.bind(this));
  }

  get size(): number {
    return this.queue.size;
  }

  hides(id: string): boolean {
    return this.queue.size > 0 && (this.queue.has(`e${id}`) || this.queue.has(EVERYTHING));
  }

  hidesTag(tag: string): boolean {
    return this.queue.size > 0 && this.queue.has(`t${tag}`);
  }

  /** `after` lets a write that is still on its way land, or pass its deadline, first. */
  add(item: Delete, after: number): void {
    const { queue } = this;
    const { core, changes } = this.space;
    // A round that has just emptied the queue is still counted as work, until it ends.
    if (queue.size === 0 && !this.delivering) {
      core.life.begin();
      core.sweeper.add(this);
    }
    const overflow = queue.size >= MOST_QUEUED;
    if (overflow) queue.clear();
    const added = overflow ? {} : item;
    const earlier = queue.get(nameOf(added));
    const notBefore = Math.max(
      performance.now() + (overflow ? core.redisTimeout : after),
      earlier?.notBefore ?? 0,
    );
    queue.set(nameOf(added), { item: earlier ? merged(earlier.item, added) : added, notBefore });
    changes.forget(added);
    if (this.failures === 0) this.due = Math.min(this.due, notBefore);
  }

  onDue(now: number): void {
    if (this.delivering) return;
    this.delivering = true;
    this.due = Infinity;
    void this.deliverAll([...this.queue].filter(([, { notBefore }]) => notBefore <= now));
  }

  private async deliverAll(ready: [string, Queued][]): Promise<void> {
    const { queue } = this;
    let failed = false;
    for (let from = 0; from < ready.length; from += AT_ONCE) {
      const results = await Promise.allSettled(
        ready.slice(from, from + AT_ONCE).map(async ([name, queued]) => {
          await this.deliver(queued.item);
          // One that was queued again meanwhile stands for a later failure.
          if (queue.get(name) === queued) queue.delete(name);
        }),
      );
      failed ||= results.some(({ status }) => status === "rejected");
      if (this.space.core.topology.primaries.every((link) => link.failure)) break;
    }
    this.delivering = false;
    this.failures = failed ? this.failures + 1 : 0;
    this.due = Math.min(
      this.due,
      performance.now() + Math.min(FIRST_RETRY * 2 ** this.failures, LONGEST_RETRY),
    );
    if (queue.size > 0) return;
    this.space.core.sweeper.remove(this);
    this.space.core.life.end();
  }

  private report(): void {
    if (this.queue.size === 0) return;
    const items = [...this.queue.values()].map(({ item }) => item);
    const keys = items.flatMap(({ id }) => id ?? []);
    const tags = items.flatMap(({ tag }) => tag ?? []);
    throw new DeletesUndeliveredError(this.space.name, keys, tags, this.queue.has(EVERYTHING));
  }
}

function merged(earlier: Delete, later: Delete): Delete {
  const keepEarlier =
    earlier.version !== undefined && (later.version === undefined || isOlder(later.version, earlier.version));
  return keepEarlier ? { ...later, version: earlier.version } : later;
}
