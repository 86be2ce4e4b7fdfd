// What native.ts means inside Redis.

/** A whole number in decimal, with every digit: Lua's own conversion keeps only 14. */
export function digits(whole: number): string {
  return string.format("%.0f", whole);
}

/** The value of 1 to 16 decimal digits, or `undefined` for any other text. */
export function wholeNumber(text: string): number | undefined {
  const [decimal] = string.match(text, "^%d+$");
  if (decimal === undefined || decimal.length > 16) return undefined;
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
