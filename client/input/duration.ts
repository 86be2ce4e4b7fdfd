import ms from "ms";
import { invalid } from "./invalid";

/** Milliseconds, or text with a unit, such as `"30s"`, `"10 min"` or `"1h30m"`. */
export type Duration = number | string;

const TEN_YEARS = ms("10y");
const LONGEST_TEXT = 100;
const AFTER_A_UNIT = /(?<=[a-z]) ?(?=[\d.])/i;
const AMOUNT_AND_UNIT = /^[\d.]+ ?[a-z]+$/i;

/** `NaN` when any part cannot be read. */
function readText(text: string): number {
  if (text.length > LONGEST_TEXT) return NaN;
  let total = 0;
  for (const part of text.trim().replace(/\s+/g, " ").split(AFTER_A_UNIT)) {
    // `ms` would read a bare "600" as milliseconds, where Redis users often mean seconds. Zero needs no unit.
    if (part !== "0" && !AMOUNT_AND_UNIT.test(part)) return NaN;
    total += ms(part as ms.StringValue); // An unknown unit gives undefined, which makes the sum NaN.
  }
  return total;
}

/** A duration in whole milliseconds, from `least` up to ten years. */
export function parseDuration(value: unknown, name: string, least: 0 | 1 = 1): number {
  const exact = typeof value === "number" ? value : typeof value === "string" ? readText(value) : NaN;
  if (exact >= 0 && exact <= TEN_YEARS) {
    const whole = Math.round(exact) + 0; // The sum turns -0 into 0.
    if (whole >= least) return whole;
  }
  const expected = Number.isNaN(exact)
    ? 'a number of milliseconds or text with a unit, such as "30s" or "10m"'
    : `from ${least} ms to ten years`;
  throw invalid(name, expected, value);
}
