import { createHash } from "node:crypto";
import { range } from "./loop";

/** `length` draws of a key from 0 to `keys` - 1, where key n is asked for in proportion to 1 / (n + 1). */
export function zipf(keys: number, length: number): number[] {
  let total = 0;
  const cumulative = range(keys).map((n) => (total += 1 / (n + 1)));
  // An extendable hash gives every contender the same draws.
  const bytes = createHash("shake128", { outputLength: 4 * length }).digest();
  return range(length).map((at) => {
    const point = (bytes.readUInt32LE(4 * at) / 2 ** 32) * total;
    let [low, high] = [0, keys - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle]! < point) low = middle + 1;
      else high = middle;
    }
    return low;
  });
}
