// Tags as options give them, and as a record holds them: its label.
import { unescape } from "node:querystring";
import { invalid, InvalidArgumentError } from "../core/errors";
import { checkFunction } from "../core/input";
import { tagText, type AnyKey } from "../core/keys";

/** The names of a key's tags, checked. */
export type TagsOf = (key: AnyKey) => readonly string[];

export type ValueTags = (value: unknown, key: AnyKey) => readonly string[];

export const NO_TAGS: readonly string[] = [];

const MOST_TAGS = 100;
/** A record has room for 16,384 characters of tags, and a token takes up to 48. */
const ROOM = 16_384;
const TOKEN_LENGTH = 50;

const sizeOf = (name: string): number => encodeURIComponent(name).length + TOKEN_LENGTH;

/** Encoding is slow, and makes a character at most nine. */
function fitIn(room: number, names: readonly string[]): boolean {
  let most = 0;
  for (const name of names) most += 9 * name.length + TOKEN_LENGTH;
  return most <= room || names.reduce((size, name) => size + sizeOf(name), 0) <= room;
}

function checkTags(tags: unknown, others: readonly string[] = NO_TAGS): string[] {
  const names = Array.isArray(tags) ? [...new Set(others.concat(tags.map(tagText)))] : undefined;
  if (!names || names.length > MOST_TAGS) throw invalid("tags", "a list of at most 100", tags);
  if (!fitIn(ROOM, names))
    throw invalid("tags", "at most 16 KB in all, percent-encoded and with their tokens", tags);
  return names;
}

/** A `tags` option, added to those of the cache. */
export function tagsOption(tags: unknown, base: TagsOf | undefined): TagsOf {
  if (typeof tags === "function")
    return (key) => checkTags((tags as (key: AnyKey) => unknown)(key), base?.(key));
  const names = checkTags(tags);
  return base ? (key) => checkTags(names, base(key)) : () => names;
}

/** A `tagsOf` option, added to that of the cache. "Not found" has no tags. */
export function valueTagsOption(tagsOf: unknown, base: ValueTags | undefined): ValueTags {
  checkFunction(tagsOf, "tagsOf");
  return (value, key) => {
    if (value === undefined || value === null) return NO_TAGS;
    const tags = (tagsOf as (value: unknown, key: AnyKey) => unknown)(value, key);
    if (!Array.isArray(tags)) throw invalid("The result of tagsOf", "a list of tags", tags);
    return [...(base?.(value, key) ?? NO_TAGS), ...tags.map(tagText)];
  };
}

/** A value's tags that a label lacks, or the reason why the record has no room for them. */
export function furtherTags(label: string, names: readonly string[]): string[] | Error {
  const known = new Set(tagNames(label));
  const further = [...new Set(names)].filter((name) => !known.has(name));
  if (fitIn(ROOM - label.length, further)) return further;
  return new InvalidArgumentError(
    `An entry has room for about 250 short tags, 16 KB with their tokens, but this one has ${known.size + further.length}`,
  );
}

/** As many of the names as one record has room for, from the first. */
export function asManyAsFit(names: ReadonlySet<string>): string[] {
  let size = 0;
  const first = [...names].slice(0, MOST_TAGS);
  return fitIn(ROOM, first) ? first : first.filter((name) => (size += sizeOf(name)) <= ROOM);
}

/** Whether a record carries all of a reader's tags. If not, it may have outlived a delete of one. */
export function carries(label: string, names: readonly string[]): boolean {
  let at = 0;
  for (const name of names) {
    const pair = tagPair(name, "");
    // They usually stand in the same order, so each is first looked for after the last.
    at = placeOf(pair, label, at);
    if (at < 0 && (at = placeOf(pair, label, 0)) < 0) return false;
  }
  return true;
}

function placeOf(pair: string, label: string, from: number): number {
  let at = label.indexOf(pair, from);
  while (at > 0 && label[at - 1] !== "&") at = label.indexOf(pair, at + 1);
  return at;
}

export function tagNames(label: string): string[] {
  return tagPairs(label).map(([name]) => name);
}

/** A record's tags are `<name>=<token>`, joined by `&`, with names percent-encoded. */
export function tagPair(name: string, token: string): string {
  return `${encodeURIComponent(name)}=${token}`;
}

export function forEachPair(label: string, visit: (encodedName: string, token: string) => void): void {
  for (let start = 0, end = 0; end < label.length; start = end + 1) {
    end = label.indexOf("&", start);
    if (end < 0) end = label.length;
    const equals = label.indexOf("=", start);
    visit(label.slice(start, equals), label.slice(equals + 1, end));
  }
}

export function tagPairs(label: string): [name: string, token: string][] {
  const pairs: [string, string][] = [];
  forEachPair(label, (encoded, token) => pairs.push([unescape(encoded), token]));
  return pairs;
}
