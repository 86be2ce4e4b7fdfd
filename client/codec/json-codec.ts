import { checkOptions } from "../input/options";
import { BUILT_IN_TYPES } from "./built-in-types";
import { messageOf, UnreadablePayloadError } from "./errors";
import { type ExtraType, type MatchedType, resolveExtraTypes } from "./extra-types";
import { Flattener, PLAIN } from "./flatten";
import { CUSTOM_BYTES, CUSTOM_TEXT, TYPED, withinSizeLimit } from "./format";
import { Refusal } from "./refusal";
import { revive, type TypesByName } from "./revive";

/** The type-preserving codec. It fits a cache of any value type. */
export interface JsonCodec {
  readonly encode: (value: unknown) => string;
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- V comes from the cache that takes the codec
  readonly decode: <V = unknown>(text: string) => V;
}

const TYPED_CODE = TYPED.charCodeAt(0);

function whyUnreadable(payload: string, thrown: unknown): string {
  if (payload.startsWith(CUSTOM_TEXT) || payload.startsWith(CUSTOM_BYTES)) return "a custom codec wrote it";
  // The parser's own message quotes the payload, which may be private.
  return (thrown as Partial<Error> | null)?.name === "SyntaxError"
    ? "it is not valid JSON"
    : messageOf(thrown);
}

/** The data and the plan of a typed payload. */
export function parseTyped(payload: string): [data: unknown, plan: unknown] {
  const pair: unknown = JSON.parse(payload.slice(1));
  if (Array.isArray(pair) && pair.length === 2) return pair as [unknown, unknown];
  throw new TypeError("it is not a pair of data and types");
}

/** Its text is a whole payload, so adding an extra type leaves every stored entry readable. */
export class TypedJson implements JsonCodec {
  readonly types: TypesByName;

  constructor(private readonly extraTypes: readonly MatchedType[]) {
    this.types = new Map([...BUILT_IN_TYPES, ...extraTypes.map((type) => [type.name, type] as const)]);
  }

  readonly encode = (value: unknown): string => {
    if (value === undefined) return "";
    const flattener = new Flattener(this.extraTypes);
    let json: string;
    try {
      json = JSON.stringify(flattener.flatten(value, 0));
    } catch (thrown) {
      throw Refusal.of(thrown).toError();
    }
    return withinSizeLimit(flattener.plan === PLAIN ? json : `${TYPED}[${json},${flattener.plan}]`);
  };

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- as in JsonCodec
  readonly decode = <V>(payload: string): V => {
    try {
      // All JSON starts below the marker, and the empty payload's NaN is below nothing.
      if (payload.charCodeAt(0) < TYPED_CODE) return JSON.parse(payload) as V;
      if (payload === "") return undefined as V;
      if (!payload.startsWith(TYPED)) throw new SyntaxError("Unknown first character");
      const [data, plan] = parseTyped(payload);
      return revive(data, plan, this.types) as V;
    } catch (cause) {
      throw new UnreadablePayloadError(whyUnreadable(payload, cause), { cause });
    }
  };
}

/** The default codec, with extra types such as a decimal class. */
export function jsonCodec<T extends readonly unknown[]>(options?: {
  types?: { [I in keyof T]: ExtraType<T[I]> } | [];
}): JsonCodec {
  checkOptions(options, ["types"], "jsonCodec");
  return new TypedJson(resolveExtraTypes(options?.types));
}
