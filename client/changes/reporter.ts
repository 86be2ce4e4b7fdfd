import type { Events } from "../core/events";
import type { FeedStats } from "./types";

/** One feed's counts and events. */
export class Reporter {
  readonly counts: FeedStats = { messages: 0, ignored: 0, setAside: 0, oldRowsUnknown: 0, errors: 0 };

  constructor(
    readonly feed: string,
    private readonly events: Events,
  ) {}

  trouble(error: unknown): void {
    this.counts.errors++;
    this.events.emit("feedError", { feed: this.feed, error });
  }

  setAside(id: string, error: Error): void {
    this.counts.setAside++;
    this.events.emit("messageSetAside", { feed: this.feed, id, error });
  }
}
