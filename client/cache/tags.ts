import { tokenMadeAt } from "../../lua-src/tag/token";
import { TEN_YEARS } from "../core/input";
import { isScoped } from "../core/keys";
import { monotonic } from "../core/time";
import { newToken } from "../core/token";
import { tag as scripts } from "../scripts/generated/tag";
import type { Link } from "../transport/link";
import { Unsent } from "../transport/operation";
import { tagNames, tagPair } from "./labels";
import type { Namespace } from "./namespace";
import { TagCheck, type Hidden, type TagListener } from "./tag-check";
import type { TaggedCaches } from "./tagged-caches";

/** The cache's own token, under a name that no tag can have. It is replaced before any tag is deleted. */
const ANY_TAG = "";

/** Taken before work whose value will name tags. */
export interface TagWatch {
  readonly token: string;
  /** On the monotonic clock. */
  readonly since: number;
}

type Ensured = readonly [token: string, link: Link];

/** An entry is valid only while each of its tags still has the token that the entry recorded. */
export class Tags {
  private readonly ensure;
  private readonly remove;
  private readonly checking: Unsent<TagCheck>;
  private readonly labelling: Unsent<Promise<string>>;
  private readonly ensuring: Unsent<Promise<Ensured>>;

  constructor(
    private readonly namespace: Namespace,
    private readonly tagged: TaggedCaches,
  ) {
    const { transport } = namespace.instance;
    this.ensure = transport.prepare(scripts.ensure, {});
    this.remove = transport.prepare(scripts.delete, { channel: namespace.channel });
    this.checking = new Unsent(transport.get);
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
      (await this.match(tagPair(ANY_TAG, watch.token)));
    return undisturbed ? (label && `${label}&`) + labelOf(names, tokens) : undefined;
  }

  /** Readers of one record share its check while that is unsent. */
  check(label: string, hidden: Hidden, listener: TagListener): void {
    this.checking.share(label, () => new TagCheck(this.namespace, hidden)).judge(label, listener);
  }

  /** `check` as a promise. */
  match(label: string, hidden: Hidden = () => false): Promise<boolean> {
    return new Promise((onTags, onError) => this.check(label, hidden, { onTags, onError }));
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
}

function labelOf(names: readonly string[], tokens: readonly Ensured[]): string {
  return names.map((name, at) => tagPair(name, (tokens[at] as Ensured)[0])).join("&");
}

/** Judged on the clock of the token's own node. `time` is on the monotonic clock. */
function madeBefore([token, link]: Ensured, time: number): boolean {
  return tokenMadeAt(token) + 1 < link.clock.earliest() - (monotonic() - time);
}
