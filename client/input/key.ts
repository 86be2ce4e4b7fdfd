/// <reference lib="es2024.string" />
import { invalid } from "./invalid";

/** `42`, `"42"` and `42n` are one key. */
export type CacheKey = string | number | bigint;

const LONGEST_KEY = 4096;
const NAME = /^[A-Za-z0-9_.-]{1,128}$/;

function expectedOf(key: unknown): string {
  if (typeof key === "number") return "a safe integer when it is a number (use a string or a bigint)";
  if (typeof key !== "string" && typeof key !== "bigint") return "a string, a safe integer or a bigint";
  return String(key).isWellFormed() ? `1 to ${LONGEST_KEY} characters long` : "text without a lone surrogate";
}

/** The text under which a key is stored. */
export function keyText(key: unknown, name = "key"): string {
  if (typeof key === "string") {
    // UTF-8 turns every lone surrogate into U+FFFD, so different keys would share an entry.
    if (key.length > 0 && key.length <= LONGEST_KEY && key.isWellFormed()) return key;
  } else if (Number.isSafeInteger(key) || typeof key === "bigint") {
    const text = String(key);
    if (text.length <= LONGEST_KEY) return text;
  }
  throw invalid(name, expectedOf(key), key);
}

/** The name of a cache, origin or filter: safe inside a Redis key, a `SCAN` pattern and a metric label. */
export function checkName(name: unknown, what: string): string {
  if (typeof name === "string" && NAME.test(name)) return name;
  throw invalid(what, '1 to 128 characters from A-Z, a-z, 0-9, "_", "." and "-"', name);
}
