import { isTrustedToken, tokenMadeAt } from "../../lua-src/tag/token";
import { TEN_YEARS } from "../core/input";
import { isScoped } from "../core/keys";
import { monotonic } from "../core/time";
import { newToken } from "../core/token";
import { tag as scripts } from "../scripts/generated/tag";
import type { Link } from "../transport/link";
import { Unsent } from "../transport/operation";
import { tagNames, tagPair, tagPairs } from "./labels";
import type { Namespace } from "./namespace";
import type { TaggedCaches } from "./tagged-caches";

/** The cache's own token, under a name that no tag can have. It is replaced before any tag is deleted. */
const ANY_TAG = "";

/** Tokens as they were in Redis at one moment. */
export interface Tokens {
  readonly label: string;
  readonly names: readonly string[];
  readonly tokens: readonly (string | undefined)[];
}

/** Taken before work whose value will name tags. */
export interface TagWatch {
  readonly token: string;
  /** On the monotonic clock. */
  readonly since: number;
}

type Ensured = readonly [token: string, link: Link];
type Hidden = (name: string) => boolean;

/** An entry is valid only while each of its tags still has the token that the entry recorded. */
export class Tags {
  private readonly ensure;
  private readonly remove;
  private readonly readingAhead: Unsent<Promise<Tokens | undefined>>;
  private readonly matching: Unsent<Promise<boolean>>;
  private readonly labelling: Unsent<Promise<string>>;
  private readonly ensuring: Unsent<Promise<Ensured>>;

  constructor(
    private readonly namespace: Namespace,
    private readonly tagged: TaggedCaches,
  ) {
    const { transport } = namespace.instance;
    this.ensure = transport.prepare(scripts.ensure, {});
    this.remove = transport.prepare(scripts.delete, { channel: namespace.channel });
    this.readingAhead = new Unsent(transport.get);
    this.matching = new Unsent(transport.get);
    this.labelling = new Unsent(this.ensure);
    this.ensuring = new Unsent(this.ensure);
  }

  /** The current tokens, as a record holds them. They will live for at least `keepFor`. */
  label(names: readonly string[], keepFor: number): Promise<string> {
    return this.labelling.share(JSON.stringify([keepFor, names]), async () =>
      labelOf(names, await this.ensureAll(names, keepFor)),
    );
  }

  /** Lengthens the lives of a label's tokens, in the background. */
  extend(label: string, keepFor: number): void {
    this.namespace.instance.life.track(this.label(tagNames(label), keepFor));
  }

  async watch(keepFor: number): Promise<TagWatch> {
    const [[token]] = (await this.ensureAll([ANY_TAG], keepFor)) as [Ensured];
    return { token, since: monotonic() };
  }

  /**
   * Adds tags that became known after `watch` to a label. `undefined` if one may have been deleted meanwhile, since
   * its new token would then vouch for an old value.
   */
  async addLate(
    label: string,
    names: readonly string[],
    watch: TagWatch,
    keepFor: number,
  ): Promise<string | undefined> {
    if (names.length === 0) return label;
    const tokens = await this.ensureAll(names, keepFor);
    const undisturbed =
      tokens.every((token) => madeBefore(token, watch.since)) ||
      (await this.read([ANY_TAG]))[0] === watch.token;
    return undisturbed ? (label && `${label}&`) + labelOf(names, tokens) : undefined;
  }

  /** A reader's own tags are read beside its entry, which saves `match` a round trip. Never rejects. */
  readAhead(names: readonly string[], hidden: Hidden): Promise<Tokens | undefined> {
    const empty = names.map((name) => tagPair(name, ""));
    return this.readingAhead.share(empty.join(""), async () => {
      if (names.some(hidden)) return undefined;
      try {
        const tokens = await this.read(names);
        const label = empty.map((pair, at) => pair + (tokens[at] ?? "")).join("&");
        return names.some(hidden) ? undefined : { label, names, tokens };
      } catch {
        return undefined;
      }
    });
  }

  /** Whether a record's tags all still have their tokens, and none is `hidden` before or after asking. */
  match(label: string, hidden?: Hidden, known?: Tokens): Promise<boolean> {
    const ask = async (): Promise<boolean> => {
      let pairs = tagPairs(label);
      if (known) pairs = pairs.filter(([name, token]) => known.tokens[known.names.indexOf(name)] !== token);
      const names = pairs.map((pair) => pair[0]);
      if (hidden && names.some(hidden)) return false;
      const tokens = await this.read(names);
      return pairs.every((pair, at) => pair[1] === tokens[at]) && !(hidden && names.some(hidden));
    };
    // What is `known` may be older than another reader's start.
    return known ? ask() : this.matching.share(label, ask);
  }

  /** `onWarned` is told which node had the cache's own token. No value names a scope's tag. */
  async delete(name: string, onWarned: (link: Link) => void): Promise<readonly [unknown, Link]> {
    const { tagPrefix } = this.namespace;
    if (!isScoped(name)) onWarned((await this.remove.callAt(tagPrefix + ANY_TAG, []))[1]);
    return this.remove.callAt(tagPrefix + name, []);
  }

  private async ensureAll(names: readonly string[], keepFor: number): Promise<Ensured[]> {
    const { tagPrefix, name: cache } = this.namespace;
    const tokens = await Promise.all(
      names.map((name) =>
        this.ensuring.share(`${keepFor} ${name}`, () =>
          this.ensure.callAt(tagPrefix + name, [newToken(), Math.min(keepFor, TEN_YEARS)]),
        ),
      ),
    );
    const listedAt = this.tagged.listedAt(cache);
    if (!tokens.every((token) => madeBefore(token, listedAt))) await this.tagged.enlist(cache);
    return tokens;
  }

  /** Each tag's token, if it has one that can be trusted. */
  private read(names: readonly string[]): Promise<(string | undefined)[]> {
    const { instance, tagPrefix } = this.namespace;
    const keys = names.map((name) => tagPrefix + name);
    return instance.transport.get.callEach(keys, [], (token, link) =>
      token !== null && isTrustedToken(token, link.notBefore) ? token : undefined,
    );
  }
}

function labelOf(names: readonly string[], tokens: readonly Ensured[]): string {
  return names.map((name, at) => tagPair(name, (tokens[at] as Ensured)[0])).join("&");
}

/** Judged on the clock of the token's own node. `time` is on the monotonic clock. */
function madeBefore([token, link]: Ensured, time: number): boolean {
  return tokenMadeAt(token) + 1 < link.clock.earliest() - (monotonic() - time);
}
