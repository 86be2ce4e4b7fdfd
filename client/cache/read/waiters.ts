import { performance } from "node:perf_hooks";
import { LRUCache } from "lru-cache";
import { wakeChannel } from "../../../lua-src/entry/channels";
import type { Core } from "../../core/core";
import type { Timed } from "../../core/sweeper";
import type { Subscriber } from "../../scripts/messages";

interface Waiting extends Timed {
  readonly resumes: (() => void)[];
}

/** What a lost message costs at most. */
const POLL_AFTER = 250;

/** Callers who wait for a load elsewhere. They are woken by a message, or else by a poll. */
export class Waiters implements Subscriber {
  /** Counts wake-ups. Read it before asking Redis, and pass it to `wait`. */
  wakes = 0;
  private readonly waiting = new Map<string, Waiting>();
  private lastWake: LRUCache<string, number> | undefined;
  private subscribedAt = 0;

  constructor(
    private readonly core: Core,
    private readonly channel: string,
  ) {}

  wait(key: string, wakesBefore: number, atMost: number, resume: () => void): void {
    if (!this.lastWake) {
      this.lastWake = new LRUCache({ max: 4096 });
      this.core.messages.subscribe(wakeChannel(this.channel), this);
    }
    if (Math.max(this.subscribedAt, this.lastWake.get(key) ?? 0) > wakesBefore) {
      resume();
      return;
    }
    let waiting = this.waiting.get(key);
    if (!waiting) {
      waiting = { resumes: [], due: Infinity, place: -1, onDue: this.resume.bind(this, key) };
      this.waiting.set(key, waiting);
      this.core.sweeper.add(waiting);
    }
    waiting.resumes.push(resume);
    waiting.due = Math.min(waiting.due, performance.now() + Math.min(atMost, POLL_AFTER));
  }

  onMessage(key: string): void {
    this.lastWake?.set(key, ++this.wakes);
    this.resume(key);
  }

  onSubscribed(): void {
    this.subscribedAt = ++this.wakes;
    for (const key of [...this.waiting.keys()]) this.resume(key);
  }

  private resume(key: string): void {
    const waiting = this.waiting.get(key);
    if (!waiting) return;
    this.waiting.delete(key);
    this.core.sweeper.remove(waiting);
    for (const resume of waiting.resumes) resume();
  }
}
