import { inspect } from "node:util";

const LONGEST = 60;

/** Control, format and line-separating characters, any of which can rewrite a terminal or a log. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function escape(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function shorten(text: string): string {
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}...` : text;
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(shorten(value));
  if (typeof value === "function") return "a function";
  // An object's contents stay out of messages: a misplaced one may hold a password or a user's data.
  return shorten(inspect(value, { depth: -1, customInspect: false, maxArrayLength: 0 }));
}

/** Any value as one short, printable line for an error message. */
export function show(value: unknown): string {
  return describe(value).replace(INVISIBLE, escape);
}
