/** The value of the hexadecimal digits from `start` up to, but not including, `end`. */
export function hexValue(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    value = value * 16 + (code & 15) + 9 * (code >> 6);
  }
  return value;
}
