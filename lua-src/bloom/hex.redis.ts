// What hex.ts means inside Redis.

/** The value of the hexadecimal digits from `start` up to, but not including, `end`. */
export function hexValue(text: string, start: number, end: number): number {
  return tonumber(string.sub(text, start + 1, end), 16) as number;
}
