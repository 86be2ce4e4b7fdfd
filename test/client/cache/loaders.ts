import { vi } from "vitest";
import { gate } from "../../support";

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** A loader that stops until it is told what to do. `started` resolves to its argument. */
export function pausedLoader() {
  const [started, result] = [gate(), gate()];
  const loader = vi.fn((context) => {
    started.open(context);
    return result;
  });
  return Object.assign(loader, { started, finish: result.open, fail: result.fail });
}

/** A batch loader whose rows are `row(key)`. */
export const rowsOf = (row) => vi.fn(({ keys }) => new Map(keys.map((key) => [key, row(key)])));
