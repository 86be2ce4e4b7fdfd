import fc from "fast-check";
import { expect, test } from "vitest";
import { sizeFor } from "../../../client/bloom/sizing";

test("A filter has at least the bits of theory, and at most 1.35 times as many", () => {
  const wanted = [
    fc.integer({ min: 1e6, max: 5e7 }),
    fc.double({ min: 1e-5, max: 0.1, noNaN: true }),
  ] as const;
  const property = fc.property(...wanted, (capacity, errorRate) => {
    const theory = (-capacity * Math.log(errorRate)) / Math.LN2 ** 2;
    const ratio = (sizeFor(capacity, errorRate)!.blocks * 4096 * 112) / theory;
    expect(ratio).toBeGreaterThanOrEqual(1);
    expect(ratio).toBeLessThan(1.35);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("The smallest and the strictest filters have a size", () => {
  expect(sizeFor(1, 0.5)).toEqual({ blocks: 1, probes: 1 });
  expect(sizeFor(1e6, 1e-9)?.probes).toBe(16);
});
