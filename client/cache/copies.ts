import { copyKey, MOST_COPIES } from "../../lua-src/copy/placement";
import { readEntry, readLease, refreshAt, TOMBSTONE } from "../../lua-src/entry/record";
import { newToken } from "../core/token";
import type { CacheKey } from "../input/key";
import { checkInteger } from "../input/options";
import { copy as scripts } from "../scripts/generated/copy";
import type { Operation } from "../scripts/operation";
import type { Space } from "./space";

/** A hot key's copies. Each is a short-lived cache of the home entry, on a slot of its own. */
export class Copies {
  /** How many copies a key has. With 1 there is only the home entry. */
  readonly countOf: (key: CacheKey) => number;
  private readonly filling = new Set<string>();
  private readonly claim: Operation<[string], string>;
  private readonly fill: Operation<[string, string, number], string>;
  private readonly dropOne: Operation<[], string>;

  constructor(
    private readonly space: Space,
    copies: unknown,
  ) {
    const count = (value: unknown): number => checkInteger(value, "copies", 1, MOST_COPIES);
    const fixed = typeof copies === "function" ? undefined : count(copies);
    this.countOf = (key) => fixed ?? count((copies as (key: CacheKey) => unknown)(key));
    const { runner } = space.core;
    this.claim = runner.prepare(scripts.claim, undefined);
    this.fill = runner.prepare(scripts.fill, undefined);
    this.dropOne = runner.prepare(scripts.drop, undefined);
  }

  /** One of a key's copies at random, or `undefined` if it has none. */
  pick(key: CacheKey, home: string): string | undefined {
    const count = this.countOf(key);
    return count === 1 ? undefined : copyKey(this.space.core.prefix, home, Math.floor(Math.random() * count));
  }

  /** Refills a copy in the background. Its readers go home meanwhile, so a failure costs nothing else. */
  refill(copy: string, home: string, refreshAhead: number): void {
    if (this.filling.has(copy)) return;
    this.filling.add(copy);
    this.space.core.life.track(
      this.fillFromHome(copy, home, refreshAhead).finally(() => this.filling.delete(copy)),
    );
  }

  dropAll(home: string, count: number): Promise<unknown> {
    const { prefix } = this.space.core;
    return this.drop(Array.from({ length: count }, (_, index) => copyKey(prefix, home, index)));
  }

  drop(copies: readonly string[]): Promise<unknown> {
    return Promise.all(copies.map((copy) => this.dropOne.call(copy)));
  }

  private async fillFromHome(copy: string, home: string, refreshAhead: number): Promise<void> {
    const lease = newToken();
    if ((await this.claim.call(copy, lease)) === "busy") return;
    const [stored, link] = await this.space.core.runner.get.callAt(home);
    const record = stored === null ? "" : (readLease(stored)?.rest ?? stored);
    const entry = readEntry(record);
    const hidden = this.space.changes.undelivered.hides(home.slice(this.space.keyPrefix.length));
    const usable = entry && entry.kind !== TOMBSTONE && entry.filledAt >= link.notBefore && !hidden;
    // The copy ends where a refresh falls due, so that the home entry sees the read that starts it.
    const freshFor = usable ? Math.floor(refreshAt(entry, refreshAhead) - link.clock.latest()) : 0;
    await (freshFor > 0 ? this.fill.call(copy, lease, record, freshFor) : this.fill.call(copy, lease, "", 0));
  }
}
