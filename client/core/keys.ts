// The text under which a cache stores a key: its id. docs/keys.md has the grammar.
import { isDate } from "node:util/types";
import { invalid, InvalidArgumentError } from "./errors";
import { keyList, keyText, LONGEST_KEY, MOST_KEYS, type CacheKey } from "./input";

/** A `CacheKey`, or an array or plain object of them, of booleans, numbers, dates and `null`. */
export type AnyKey = CacheKey | object;

/** Begins the id of a composite key, and that of every key in a scope. */
export const MARK = "\u001f";
const MARK_CODE = 0x1f;
const SCOPE = `${MARK}@`;
const LONGEST_TAG = 256;
const LONGEST_SCOPE = 256;

/** An id as an event or an error gave it, for the command line. */
export class StoredKey {
  constructor(readonly id: string) {}
}

/** `keyText` for what shares its names with composite keys and scopes. */
export function plainId(key: unknown, name = "key"): string {
  const text = keyText(key, name);
  if (text.charCodeAt(0) !== MARK_CODE) return text;
  throw invalid(name, "text that does not begin with U+001F", key);
}

export function keyId(key: unknown, name = "key"): string {
  if (typeof key !== "object" || key === null) return plainId(key, name);
  return key instanceof StoredKey ? key.id : MARK + new Spelling(name, LONGEST_KEY).of(key, name);
}

/** The id of each key. All are checked before any is used. */
export function idsOf(keys: unknown, most = MOST_KEYS): string[] {
  return keyList(keys, most).map((key) => keyId(key));
}

export function tagText(tag: unknown): string {
  const text = plainId(tag, "A tag");
  if (text.length > LONGEST_TAG) throw invalid("A tag", "at most 256 characters", text);
  return text;
}

/** What the ids of a scope begin with. */
export function scopeText(id: unknown): string {
  const name = "A scope";
  const part = typeof id === "object" && id !== null ? id : keyText(id, name);
  return `${SCOPE}${new Spelling(name, LONGEST_SCOPE).of(part, name)}:`;
}

export function isScoped(id: string): boolean {
  return id.startsWith(SCOPE);
}

const PARTS = "a string, a number, a bigint, a boolean, null, a date, an array or a plain object";
const MOST_LEVELS = 32;
/** Text that JSON would not escape, and that is quoted several times faster without it. */
const SIMPLE = /^[\w .:@-]{0,256}$/;

/** Spells one composite key. Objects take parentheses, since braces would put many keys in one Cluster slot. */
class Spelling {
  private length = 0;

  constructor(
    private readonly name: string,
    private readonly longest: number,
  ) {}

  of(part: unknown, path: string, level = 0): string {
    if (level > MOST_LEVELS)
      throw new InvalidArgumentError(`${this.name} is circular, or nested more than ${MOST_LEVELS} deep`);
    if (typeof part === "boolean" || part === null) return this.counted(String(part));
    if (typeof part === "string" || typeof part === "bigint") return this.quoted(String(part));
    if (typeof part === "number") {
      if (Math.abs(part) <= Number.MAX_SAFE_INTEGER) return this.counted(`"${part}"`);
      throw invalid(path, "a finite number that is exact (use a string or a bigint)", part);
    }
    if (Array.isArray(part)) return this.items(part, path, level + 1);
    if (isPlain(part)) return this.fields(part, path, level + 1);
    if (isDate(part) && !Number.isNaN(part.getTime())) return this.quoted(part.toISOString());
    throw invalid(path, PARTS + adviceFor(part), part);
  }

  private items(list: unknown[], path: string, level: number): string {
    this.counted("[]");
    let text = "";
    for (let at = 0; at < list.length; at++)
      text += (at > 0 ? "," : "") + this.of(list[at], `${path}[${at}]`, level);
    return `[${text}]`;
  }

  private fields(object: Record<string, unknown>, path: string, level: number): string {
    this.counted("()");
    let text = "";
    for (const field of Object.keys(object).sort()) {
      const value = object[field];
      if (value !== undefined)
        text += `${text && ","}${this.quoted(field)}:${this.of(value, `${path}.${field}`, level)}`;
    }
    return `(${text})`;
  }

  private quoted(text: string): string {
    return this.counted(SIMPLE.test(text) ? `"${text}"` : JSON.stringify(text.slice(0, this.longest)));
  }

  private counted(text: string): string {
    if ((this.length += text.length + 1) <= this.longest) return text;
    throw new InvalidArgumentError(`${this.name} takes more than ${this.longest} characters as text`);
  }
}

/** A spread would make one key of all objects that keep their contents out of their fields. */
function adviceFor(part: unknown): string {
  if (typeof part !== "object" || part === null) return "";
  const hasFields = !(Symbol.iterator in part) && Object.keys(part).length > 0;
  return hasFields ? " (spread an instance: { ...dto })" : " (turn it into text or an array)";
}

/** From any realm, as under Jest. Fields that a symbol names would be lost, and two keys with them would collide. */
function isPlain(part: unknown): part is Record<string, unknown> {
  if (typeof part !== "object" || part === null) return false;
  const parent: unknown = Object.getPrototypeOf(part);
  if (parent !== null && Object.getPrototypeOf(parent) !== null) return false;
  return !Object.getOwnPropertySymbols(part).some((field) =>
    Object.prototype.propertyIsEnumerable.call(part, field),
  );
}
