import { InvalidArgumentError } from "../errors";
import { invalid } from "../input/invalid";
import { checkName } from "../input/key";
import { checkFunction, checkOptions } from "../input/options";
import type { ValueType } from "./built-in-types";

/** Teaches `jsonCodec` one class, such as a decimal. Give either `class` or `is`. */
export interface ExtraType<T = unknown> {
  /** Stored with each value, so every process must use the same name. */
  name: string;
  /** Matches instances of exactly this class: one of a subclass would come back as its parent. */
  class?: abstract new (...args: never[]) => T;
  /** Asked about each object that is neither a plain object nor an array. */
  is?(value: unknown): value is T;
  /** Returns anything that the codec can store, other extra types included. */
  encode(value: T): unknown;
  /** Gets what `encode` returned. Annotate the parameter with that type. */
  decode(form: never): T;
}

export interface MatchedType extends ValueType {
  matches(value: object): boolean;
}

function resolve(given: unknown, at: string): MatchedType {
  if (given === undefined) throw invalid(at, "an object", given);
  checkOptions(given, ["name", "class", "is", "encode", "decode"], at);
  const type = given as ExtraType;
  // The mark keeps users' names apart from every built-in name, present or future.
  const name = `@${checkName(type.name, `${at}.name`)}`;
  if ((type.class === undefined) === (type.is === undefined)) {
    throw new InvalidArgumentError(`${at} must have either "class" or "is"`);
  }
  for (const method of [type.is === undefined ? "class" : "is", "encode", "decode"] as const) {
    checkFunction((given as Record<string, unknown>)[method], `${at}.${method}`);
  }
  return {
    name,
    sharing: "none",
    matches: (value) => (type.is ? type.is(value) : Object.getPrototypeOf(value) === type.class?.prototype),
    encode: (value) => type.encode(value),
    decode: (form) => type.decode(form as never),
  };
}

export function resolveExtraTypes(given: unknown = []): MatchedType[] {
  if (!Array.isArray(given)) throw invalid("types", "an array", given);
  const names = new Set<string>();
  return Array.from(given, (item, index) => {
    const type = resolve(item, `types[${index}]`);
    if (names.has(type.name)) throw invalid(`types[${index}].name`, "unique", type.name.slice(1));
    names.add(type.name);
    return type;
  });
}
