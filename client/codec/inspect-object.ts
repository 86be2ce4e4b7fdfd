import { isDeepStrictEqual } from "node:util";
import { show } from "../input/show";

const nativeNames = new WeakMap<object, string>();

function constructorOf(prototype: object): { name: string } | undefined {
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return typeof owner === "function" && owner.prototype === prototype ? owner : undefined;
}

/**
 * The name of the built-in class that has this prototype, or "". It goes by name because each realm has its own
 * `Object`, `Array` and `Date`, and under Jest values from Node's own modules come from another realm.
 */
export function nativeName(prototype: object): string {
  let name = nativeNames.get(prototype);
  if (name === undefined) {
    const owner = constructorOf(prototype);
    name = owner && Function.prototype.toString.call(owner).endsWith("{ [native code] }") ? owner.name : "";
    nativeNames.set(prototype, name);
  }
  return name;
}

export function whyNotClass(prototype: object): string {
  const name = constructorOf(prototype)?.name;
  if (name === "Promise") return "it is a promise; is an await missing?";
  const what = name ? `an instance of ${show(name)}` : "an object with a prototype of its own";
  return `${what} would lose its class; copy it to a plain object or array, or add it with jsonCodec({ types })`;
}

/** The first enumerable symbol key, which JSON would drop. */
export function symbolKey(value: object): symbol | undefined {
  const symbols = Object.getOwnPropertySymbols(value);
  if (symbols.length === 0) return undefined;
  return symbols.find((symbol) => Object.prototype.propertyIsEnumerable.call(value, symbol));
}

/** The first property that was added to an array without holes, a typed array, a Date, a Map or a Set. */
export function addedKey(value: object): string | symbol | undefined {
  let items = 0;
  // Listing the keys of a list makes a string for each index, so cheaper tests go first.
  if (Array.isArray(value)) {
    items = value.length;
    if (Object.values(value).length === items) return symbolKey(value);
  } else if (ArrayBuffer.isView(value)) {
    const view = value as Uint8Array;
    items = view.length;
    if (isDeepStrictEqual(view, view.subarray())) return undefined;
  }
  return Object.keys(value)[items] ?? symbolKey(value);
}
