import { unescape } from "node:querystring";
import { isTrustedToken } from "../../lua-src/tag/token";
import type { Core } from "../core/core";
import { newToken } from "../core/token";
import { invalid } from "../input/invalid";
import { keyText, type CacheKey } from "../input/key";
import { tag as scripts } from "../scripts/generated/tag";
import type { Operation } from "../scripts/operation";
import { Unsent } from "../scripts/unsent";

const MOST_TAGS = 100;
const LONGEST_TAG = 256;
/** A record has room for 16,384 characters of tags, and a token takes up to 48. */
const ROOM = 16_384;
const TOKEN_LENGTH = 50;
const TEN_YEARS = 315_360_000_000;

export function tagText(tag: unknown): string {
  const text = keyText(tag, "A tag");
  if (text.length > LONGEST_TAG) throw invalid("A tag", "at most 256 characters", text);
  return text;
}

function checkTags(tags: unknown): string[] {
  if (!Array.isArray(tags) || tags.length > MOST_TAGS) throw invalid("tags", "a list of at most 100", tags);
  const names = [...new Set(tags.map(tagText))];
  const size = names.reduce((sum, name) => sum + encodeURIComponent(name).length + TOKEN_LENGTH, 0);
  if (size > ROOM) throw invalid("tags", "at most 16 KB in all, percent-encoded and with their tokens", tags);
  return names;
}

export function tagsOption(tags: unknown): (key: CacheKey) => string[] {
  if (typeof tags === "function") return (key) => checkTags((tags as (key: CacheKey) => unknown)(key));
  const names = checkTags(tags);
  return () => names;
}

/** A record's tags are `<name>=<token>`, joined by `&`, with names percent-encoded. */
export function tagPair(name: string, token: string): string {
  return `${encodeURIComponent(name)}=${token}`;
}

export function tagPairs(label: string): [name: string, token: string][] {
  if (label === "") return [];
  return label.split("&").map((pair) => {
    const equals = pair.indexOf("=");
    return [unescape(pair.slice(0, equals)), pair.slice(equals + 1)];
  });
}

/** An entry is valid only while each of its tags still has the token that the entry recorded. */
export class Tags {
  readonly keyPrefix: string;
  private readonly ensure: Operation<[string, number], string>;
  private readonly reading: Unsent<Promise<string | undefined>>;
  private readonly matching: Unsent<Promise<boolean>>;
  private readonly labelling: Unsent<Promise<string>>;
  private readonly ensuring: Unsent<Promise<string>>;

  constructor(
    private readonly core: Core,
    cache: string,
  ) {
    this.keyPrefix = `${core.prefix}t:${cache}:`;
    this.ensure = core.runner.prepare(scripts.ensure, ({ notBefore }) => ({ notBefore }));
    this.reading = new Unsent(core.runner.get);
    this.matching = new Unsent(core.runner.get);
    this.labelling = new Unsent(this.ensure);
    this.ensuring = new Unsent(this.ensure);
  }

  /** The current tokens, as a record holds them. They will live for at least `keepFor`. */
  label(names: readonly string[], keepFor: number): Promise<string> {
    return this.labelling.share(JSON.stringify([keepFor, names]), () => this.ensureAll(names, keepFor));
  }

  /** Whether a record's tags all still have their tokens, and none is `hidden` before or after asking. */
  match(label: string, hidden?: (name: string) => boolean): Promise<boolean> {
    return this.matching.share(label, async () => {
      const pairs = tagPairs(label);
      if (pairs.some(([name]) => hidden?.(name))) return false;
      const tokens = await Promise.all(
        pairs.map(([name]) => this.reading.share(name, () => this.read(name))),
      );
      return pairs.every(([name, token], at) => token === tokens[at] && !hidden?.(name));
    });
  }

  private async ensureAll(names: readonly string[], keepFor: number): Promise<string> {
    const pairs = names.map((name) =>
      this.ensuring.share(`${String(keepFor)} ${name}`, async () => {
        const token = await this.ensure.call(this.keyPrefix + name, newToken(), Math.min(keepFor, TEN_YEARS));
        return tagPair(name, token);
      }),
    );
    return (await Promise.all(pairs)).join("&");
  }

  private read(name: string): Promise<string | undefined> {
    return new Promise((resolve, onError) => {
      this.core.runner.get.send({
        key: this.keyPrefix + name,
        args: [],
        onReply: (token, link) => {
          resolve(token !== null && isTrustedToken(token, link.notBefore) ? token : undefined);
        },
        onError,
      });
    });
  }
}
