import type { Cache } from "../cache/cache";
import type { CacheKey } from "../input/key";
import type { Rule } from "./rules";

interface Deletes {
  readonly keys: Map<string, { key: CacheKey; version: bigint | undefined }>;
  readonly tags: Set<string>;
}

const AT_ONCE = 2000;

/** Every call has ended by the time this rejects, so none is left to fail unheard. */
async function all(calls: (() => Promise<void>)[]): Promise<void> {
  for (let from = 0; from < calls.length; from += AT_ONCE) {
    const results = await Promise.allSettled(calls.slice(from, from + AT_ONCE).map((call) => call()));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }
}

/** What a batch invalidates, each thing once. All its changes are committed, so their order does not matter. */
export class Plan {
  private readonly deletes = new Map<Rule, Deletes>();
  private readonly cleared = new Set<Cache>();

  delete(rule: Rule, key: CacheKey, id: string, version: bigint | undefined): void {
    const { keys } = this.of(rule);
    const known = keys.get(id)?.version;
    if (known === undefined || (version !== undefined && version > known)) keys.set(id, { key, version });
  }

  deleteByTag(rule: Rule, tag: string): void {
    this.of(rule).tags.add(tag);
  }

  clear({ cache }: Rule): void {
    this.cleared.add(cache);
  }

  async run(): Promise<void> {
    const deletes = [...this.deletes];
    // Keys are deleted even from a cache that is cleared, since that is what adds them to its filter.
    await all(
      deletes.flatMap(([{ cache, againAfter }, { keys }]) =>
        [...keys.values()].map(
          ({ key, version }) =>
            () =>
              cache.delete(key, { version, againAfter }),
        ),
      ),
    );
    await all([...this.cleared].map((cache) => () => cache.clear()));
    // Tags go last: a listing reloaded from entries that were still old would stay old.
    await all(
      deletes.flatMap(([{ cache }, { tags }]) => [...tags].map((tag) => () => cache.deleteByTag(tag))),
    );
  }

  private of(rule: Rule): Deletes {
    const deletes = this.deletes.get(rule) ?? { keys: new Map(), tags: new Set() };
    this.deletes.set(rule, deletes);
    return deletes;
  }
}
