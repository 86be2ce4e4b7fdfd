import { monotonic } from "../core/time";
import type { Link } from "./link";
import type { ReplicationHost } from "./replica-wait";
import { Replication } from "./replication";

/** Where no replica can confirm, a change is kept at least this long. */
const REMEMBERED_FOR = 5000;
const GENERATION_LASTS = 1000;
const MOST_ITEMS = 200_000;

interface Generation<Item> {
  /** The round of confirmation that covers it. */
  readonly round: number;
  readonly until: number;
  /** How many more it can take, given the generations before it. */
  readonly room: number;
  readonly items: Item[] | "everything";
}

/**
 * This process's changes on each node, until its replicas are known to have them. Replication is asynchronous, so
 * when a node is replaced its successor may lack the rest, and they are made again.
 */
export class ReplayLog<Item> {
  /** Oldest first. Age is judged only by later writes to the same node, so a long outage forgets nothing. */
  private readonly byLink = new WeakMap<Link, Generation<Item>[]>();
  private readonly replication: Replication;

  constructor(host: ReplicationHost, replay: (items: Item[] | "everything") => void) {
    const { byLink } = this;
    this.replication = Replication.of(host).on("confirmed", (link, confirmed) => {
      byLink.set(link, byLink.get(link)?.filter(({ round }) => round > confirmed) ?? []);
    });
    host.transport.topology.on("replaced", (link) => {
      const generations = byLink.get(link) ?? [];
      byLink.delete(link);
      for (const { items } of generations) replay(items);
    });
  }

  note(link: Link, item: Item, now = monotonic()): void {
    const progress = this.replication.at(link);
    const round = progress.changed();
    const generations = this.byLink.get(link) ?? [];
    let current = generations.at(-1);
    if (current?.round !== round || now > current.until) {
      const kept = generations.filter(({ until }) => progress.confirming || now - until < REMEMBERED_FOR);
      const held = kept.reduce((sum, { items }) => sum + (items === "everything" ? 0 : items.length), 0);
      current = { round, until: now + GENERATION_LASTS, room: MOST_ITEMS - held, items: [] };
      this.byLink.set(link, [...kept, current]);
    }
    if (current.items !== "everything" && current.items.push(item) > current.room)
      this.byLink.set(link, [{ ...current, items: "everything" }]);
  }
}
