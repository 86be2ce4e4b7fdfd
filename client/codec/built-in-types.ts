import { fromBase64, toBase64 } from "./base64";
import { isRecord } from "./format";

/** A type that JSON lacks, stored as a simpler value: its form. */
export interface ValueType {
  readonly name: string;
  /** How memory keeps callers apart: by freezing one value, by a new one around a shared form, or by sharing nothing. */
  readonly sharing: "freeze" | "rebuild" | "none";
  encode(value: unknown): unknown;
  /** Throws when the form is not one that `encode` returns. */
  decode(form: unknown): unknown;
}

function malformed(name: string): never {
  throw new TypeError(`it holds a malformed ${name}`);
}

/** A small Buffer is a slice of Node's pool, which other values must not expose or be misaligned in. */
function ownBuffer(form: unknown): ArrayBuffer {
  return new Uint8Array(fromBase64(form)).buffer;
}

const isPair = (entry: unknown): boolean => Array.isArray(entry) && entry.length === 2;

const SPECIAL_NUMBERS = new Map<unknown, number>([
  ["NaN", NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
  ["-0", -0],
]);

export const UNDEFINED: ValueType = {
  name: "undefined",
  sharing: "freeze",
  encode: () => null,
  decode: (form) => (form === null ? undefined : malformed("undefined")),
};

export const NUMBER: ValueType = {
  name: "number",
  sharing: "freeze",
  encode: (value) => (value === 0 ? "-0" : String(value)),
  decode: (form) => SPECIAL_NUMBERS.get(form) ?? malformed("number"),
};

export const BIGINT: ValueType = {
  name: "bigint",
  sharing: "freeze",
  encode: String,
  decode: (form) => (typeof form === "string" && /^-?\d+$/.test(form) ? BigInt(form) : malformed("bigint")),
};

export const NULL_PROTOTYPE: ValueType = {
  name: "NullPrototype",
  sharing: "freeze",
  encode: (value: object) => ({ ...value }),
  decode: (form): unknown =>
    isRecord(form) ? Object.setPrototypeOf({ ...form }, null) : malformed("object"),
};

export const DATE: ValueType = {
  name: "Date",
  sharing: "rebuild",
  encode: (date: Date) => (Number.isNaN(date.getTime()) ? null : date.getTime()),
  decode: (form) => (typeof form === "number" || form === null ? new Date(form ?? NaN) : malformed("Date")),
};

export const BUFFER: ValueType = { name: "Buffer", sharing: "rebuild", encode: toBase64, decode: fromBase64 };

const TYPED_ARRAYS: (new (buffer: ArrayBuffer) => ArrayBufferView)[] = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

const ALL: ValueType[] = [
  UNDEFINED,
  NUMBER,
  BIGINT,
  NULL_PROTOTYPE,
  DATE,
  BUFFER,
  {
    name: "Map",
    sharing: "rebuild",
    encode: (map: Map<unknown, unknown>) => [...map],
    decode: (form) => (Array.isArray(form) && form.every(isPair) ? new Map(form) : malformed("Map")),
  },
  {
    name: "Set",
    sharing: "rebuild",
    encode: (set: Set<unknown>) => [...set],
    decode: (form) => (Array.isArray(form) ? new Set(form) : malformed("Set")),
  },
  {
    name: "ArrayBuffer",
    sharing: "rebuild",
    encode: (buffer: ArrayBuffer) => toBase64(new Uint8Array(buffer)),
    decode: ownBuffer,
  },
  ...TYPED_ARRAYS.map((View): ValueType => ({
    name: View.name,
    sharing: "rebuild",
    encode: toBase64,
    decode: (form) => new View(ownBuffer(form)),
  })),
];

export const BUILT_IN_TYPES: ReadonlyMap<string, ValueType> = new Map(ALL.map((type) => [type.name, type]));
