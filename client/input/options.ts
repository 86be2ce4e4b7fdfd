import { closest, distance } from "fastest-levenshtein";
import { InvalidArgumentError } from "../errors";
import { invalid } from "./invalid";
import { show } from "./show";

function hintFor(unknown: string, known: readonly string[]): string {
  if (known.length === 0) return "There are no options.";
  const typed = unknown.slice(0, 64).toLowerCase();
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(typed, lowered);
  return distance(typed, nearest) <= Math.max(2, nearest.length / 3)
    ? `Did you mean "${known[lowered.indexOf(nearest)]}"?`
    : `The options are ${known.join(", ")}.`;
}

/** Refuses anything but `undefined` or an object whose names are all `known`. `what` names the call. */
export function checkOptions(options: unknown, known: readonly string[], what: string): void {
  if (options === undefined) return;
  // An array, a Map, a promise or a signal in the place of the options would otherwise pass as "none given".
  if (
    typeof options !== "object" ||
    options === null ||
    Array.isArray(options) ||
    Symbol.toStringTag in options
  ) {
    throw invalid(`The options of ${what}`, "an object", options);
  }
  for (const name in options) {
    if (known.includes(name)) continue;
    throw new InvalidArgumentError(`Unknown option ${show(name)} for ${what}. ${hintFor(name, known)}`);
  }
}

export function checkInteger(value: unknown, name: string, least: number, most: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalid(name, `an integer from ${least} to ${most}`, value);
}

export function checkShare(value: unknown, name: string): number {
  if (typeof value === "number" && value >= 0 && value <= 1) return value;
  throw invalid(name, "a number from 0 to 1", value);
}

export function checkFunction(value: unknown, name: string): void {
  if (typeof value !== "function") throw invalid(name, "a function", value);
}

export function checkBoolean(value: unknown, name: string): boolean {
  if (typeof value === "boolean") return value;
  throw invalid(name, "true or false", value);
}

/** A signal is always optional. It is known by its shape, since test runners and polyfills bring their own class. */
export function checkSignal(value: unknown, name = "signal"): AbortSignal | undefined {
  if (value === undefined) return undefined;
  const signal: Partial<AbortSignal> | null = value;
  if (typeof signal?.aborted === "boolean" && typeof signal.addEventListener === "function") {
    return signal as AbortSignal;
  }
  throw invalid(name, "an AbortSignal", value);
}
