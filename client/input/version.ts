import { invalid } from "./invalid";

const LOWEST = -(2n ** 63n);
const HIGHEST = 2n ** 64n - 1n;

/** Room for the zeros that a ZEROFILL or DECIMAL column puts in front. */
const DECIMAL = /^\s*[+-]?\d{1,65}\s*$/;

/** A version in canonical decimal. Text is accepted because drivers such as pg return BIGINT that way. */
export function versionText(version: unknown, name: string): string {
  if (Number.isSafeInteger(version)) return String(version);
  const exact = typeof version === "string" && DECIMAL.test(version) ? BigInt(version) : version;
  if (typeof exact !== "bigint")
    throw invalid(name, "a safe integer, a bigint or a string of digits", version);
  if (exact < LOWEST || exact > HIGHEST) throw invalid(name, "from -2^63 to 2^64 - 1", version);
  return String(exact);
}
