import { expect, test } from "vitest";
import { needsProcesses } from "../../support/own";
import { run } from "./run";
import type { Mutation } from "./worker/mutations";

const broken: [Mutation, number][] = [
  ["lease check", 2],
  ["sharing rule", 2],
  ["version check", 3],
];

test.for(broken)(
  "the checker catches a client without its %s",
  { timeout: 180_000 },
  async ([mutation, promise]) => {
    needsProcesses();
    const { findings } = await run({
      topology: "single",
      seed: 1,
      faults: [],
      operations: 100_000,
      mutation,
    });

    const found = findings.violations.find((violation) => violation.promise === promise);
    expect(found?.text ?? String(findings)).toMatch(`Promise ${promise} is broken (seed 1 on single)`);
    expect(found?.text).toMatch(/change: .*\n(.*\n)*.*read: /);
  },
);
