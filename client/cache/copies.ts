import { copyKey, copyKeys, MOST_COPIES } from "../../lua-src/copy/placement";
import { copiesDuty } from "../../lua-src/definition/record";
import { readEntry, readLease, refreshAt, TOMBSTONE } from "../../lua-src/entry/record";
import { keysOfKind } from "../../lua-src/runtime/names";
import { checkInteger } from "../core/input";
import type { AnyKey } from "../core/keys";
import { newToken } from "../core/token";
import { copy as scripts } from "../scripts/generated/copy";
import { scanEverywhere } from "../transport/scan";
import type { Namespace } from "./namespace";

/** How many copies each key has. With 1 there is only the home entry. */
export interface CopyCount {
  readonly of: (key: AnyKey) => number;
  /** To drop as many as any key can have. */
  readonly duty: string;
}

export function copiesOption(copies: unknown): CopyCount | undefined {
  const count = (value: unknown): number => checkInteger(value, "copies", 1, MOST_COPIES);
  if (typeof copies === "function") {
    return { of: (key) => count((copies as (key: AnyKey) => unknown)(key)), duty: copiesDuty(MOST_COPIES) };
  }
  const most = count(copies ?? 1);
  return most === 1 ? undefined : { of: () => most, duty: copiesDuty(most) };
}

/** The copies of hot keys. Each is a short-lived cache of the home entry, on a slot of its own. */
export class Copies {
  private readonly filling = new Set<string>();
  private readonly claim;
  private readonly fill;

  constructor(private readonly namespace: Namespace) {
    const { transport } = namespace.instance;
    this.claim = transport.prepare(scripts.claim, undefined);
    this.fill = transport.prepare(scripts.fill, undefined);
  }

  /** One of a key's `count` copies at random. */
  pick(home: string, count: number): string {
    return copyKey(this.namespace.instance.prefix, home, Math.floor(Math.random() * count));
  }

  /** Refills a copy in the background. Its readers go home meanwhile, so a failure costs nothing else. */
  refill(copy: string, home: string, refreshAhead: number, hidden: () => boolean): void {
    if (this.filling.has(copy)) return;
    this.filling.add(copy);
    const work = this.fillFromHome(copy, home, refreshAhead, hidden);
    this.namespace.instance.life.track(work.finally(() => this.filling.delete(copy)));
  }

  dropOf(home: string, count: number): Promise<unknown> {
    const { prefix, transport } = this.namespace.instance;
    return transport.del.callEach(copyKeys(prefix, home, count), []);
  }

  async dropAll(): Promise<void> {
    const { instance, name } = this.namespace;
    const start = keysOfKind(instance.prefix, "c");
    for await (const keys of scanEverywhere(instance.transport.topology, start)) {
      const own = keys.filter((key) => key.startsWith(`}${name}:`, key.indexOf("}", start.length)));
      await instance.transport.del.callEach(own, []);
    }
  }

  private async fillFromHome(
    copy: string,
    home: string,
    refreshAhead: number,
    hidden: () => boolean,
  ): Promise<void> {
    const lease = newToken();
    if ((await this.claim.call(copy, lease)) === "busy") return;
    const [stored, link] = await this.namespace.instance.transport.get.callAt(home, []);
    const record = stored === null ? "" : (readLease(stored)?.rest ?? stored);
    const entry = readEntry(record);
    const usable = entry && entry.kind !== TOMBSTONE && entry.filledAt >= link.notBefore && !hidden();
    // The copy ends where a refresh falls due, so that the home entry sees the read that starts it.
    const freshFor = usable ? Math.floor(refreshAt(entry, refreshAhead) - link.clock.latest()) : 0;
    await (freshFor > 0 ? this.fill.call(copy, lease, record, freshFor) : this.fill.call(copy, lease, "", 0));
  }
}
