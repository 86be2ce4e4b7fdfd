import { cut } from "../runtime/native";

/** Whether version `a` is below `b`. They are compared as text, since a double holds only 53 bits. */
export function isOlder(a: string, b: string): boolean {
  if (a === b) return false;
  const aNegative = cut(a, 0, 1) === "-";
  if (aNegative !== (cut(b, 0, 1) === "-")) return aNegative;
  const nearerZero = a.length === b.length ? a < b : a.length < b.length;
  return nearerZero !== aNegative;
}
