import { isDeepStrictEqual } from "node:util";

export type Value = ReturnType<typeof valueOf>;

/** A value names the load or change that made it, and all the rest of it follows from that. */
export function valueOf(key: string, origin: number, version: number) {
  const rich = origin % 4 === 0 && {
    at: new Date(origin),
    big: 2n ** 70n + BigInt(origin),
    bytes: Buffer.from([0, 255, origin % 256]),
    map: new Map([[origin, new Set([key])]]),
  };
  return { key, origin, version, list: [`é|,"\n${origin}`, null, 0], rich };
}

/** Whether the value is as it was made. It is then spoilt, which no other caller may see. */
export function inspectAndSpoil(key: string, value: Value) {
  if (!isDeepStrictEqual(value, valueOf(key, value.origin, value.version))) return false;
  Reflect.set(value.list, 0, "spoilt");
  if (value.rich) {
    value.rich.at.setTime(0);
    value.rich.bytes.fill(7);
    value.rich.map.clear();
  }
  return true;
}
