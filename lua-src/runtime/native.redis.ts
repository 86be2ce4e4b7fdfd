// What native.ts means inside Redis.

const BILLION = 1000000000;
let lastSmall = 0;
let lastSmallDigits = "0";
let lastLarge = 0;
let lastLargeDigits = "";

/** A whole number in decimal, with every digit: Lua's own conversion keeps only 14. */
export function digits(whole: number): string {
  // "%d" is several times faster than "%.0f", but is only sure to hold 32 bits.
  // The latest of each size is kept: a life is often written twice, and all keys of a command share the time.
  if (whole < BILLION) {
    if (whole !== lastSmall) {
      lastSmall = whole;
      lastSmallDigits = string.format(whole > -BILLION ? "%d" : "%.0f", whole);
    }
    return lastSmallDigits;
  }
  if (whole !== lastLarge) {
    const low = whole % BILLION;
    lastLarge = whole;
    lastLargeDigits = string.format("%d%09d", (whole - low) / BILLION, low);
  }
  return lastLargeDigits;
}

/** The value of 1 to 16 decimal digits, or `undefined` for any other text. */
export function wholeNumber(text: string): number | undefined {
  return wholeNumberIn(text, 0, text.length);
}

/** `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands. */
export function wholeNumberIn(text: string, start: number, end: number): number | undefined {
  const [decimal] = string.match(text, "^%d+", start + 1);
  if (decimal === undefined || decimal.length !== end - start || decimal.length > 16) return undefined;
  return tonumber(decimal);
}

/** The text from `start` up to, but not including, `end`. Both count from 0 and are not negative. */
export function cut(text: string, start: number, end: number): string {
  return string.sub(text, start + 1, end);
}

/** Where `part` first occurs at or after `from`, counting from 0, or -1. */
export function find(text: string, part: string, from: number): number {
  const [at] = string.find(text, part, from + 1, true);
  return ((at as number | undefined) ?? 0) - 1;
}
