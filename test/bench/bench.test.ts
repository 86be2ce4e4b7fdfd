import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { judge } from "./harness/judge";
import { fairness, percentile } from "./harness/statistics";
import { publish } from "./report/publish";
import { TABLE, WIDE } from "./rows";
import { customer } from "./work/database";
import { loop } from "./work/loop";

/** A row's result, had each contender's rounds given these values of one figure. */
function resultOf(id: string, figure: string, values: Record<string, number[]>) {
  const row = [...TABLE, ...WIDE].find((candidate) => candidate.id === id)!;
  const rounds = Object.entries(values).map(
    ([name, list]) => [name, list.map((value) => ({ [figure]: value }))] as const,
  );
  return judge(row, new Map(rounds), 400);
}

describe("the benchmark's verdicts", () => {
  test("hold our median against the median of the best peer that each target names", () => {
    const rates = {
      Breakwater: [1, 90, 900],
      slow: [50, 50, 500],
      fast: [90, 100, 110],
      "SET NX mutex": [30],
    };
    expect(resultOf("miss", "rate", rates).verdicts).toMatchObject([
      { peer: "fast", value: 0.9, holds: false },
      { peer: "SET NX mutex", value: 3, holds: true },
    ]);
  });

  test("take the lowest wait for the best", () => {
    const { verdicts } = resultOf("cold-key", "p99", { Breakwater: [60], slow: [120], fast: [50] });
    expect(verdicts[0]).toMatchObject({ peer: "fast", value: 1.2, holds: false });
  });

  test("do not let a median hide one round's wrong answers", () => {
    const { verdicts } = resultOf("service-redis", "wrong", { Breakwater: [0, 2, 0] });
    expect(verdicts).toMatchObject([{ figure: "wrong", value: 2, holds: false }]);
  });

  test("claim nothing when no peer ran", () => {
    expect(resultOf("miss", "rate", { Breakwater: [100] }).verdicts).toEqual([]);
  });

  test("use nearest-rank percentiles and Jain's index", () => {
    expect([0.5, 0.99].map((share) => percentile([100, 9, 20, 3], share))).toEqual([9, 100]);
    expect([fairness([5, 5, 5, 5]), fairness([20, 0, 0, 0])]).toEqual([1, 0.25]);
  });
});

describe("the benchmark's work", () => {
  test("fails on one wrong answer", async () => {
    const work = loop({
      callers: 1,
      call: async (n) => (n === 3 ? -1 : n),
      isRight: (answer, n) => answer === n,
    });
    await expect(work.run({ ms: 60_000, startAt: 0 })).rejects.toThrow("Call 3 got -1");
  });

  test.each([100, 200, 400, 10_000, 1_000_000])("has rows of exactly %i bytes", (bytes) => {
    for (const id of [0, 3, 6, 9999])
      expect(Buffer.byteLength(JSON.stringify(customer(id, bytes)))).toBe(bytes);
  });

  test("has a different id for every row", () => {
    const ids = [...TABLE, ...WIDE].map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
  });
});

describe.skipIf(process.env.REDIS_IMAGE)("writing the results", () => {
  function docs() {
    const directory = mkdtempSync(join(tmpdir(), "bench-docs-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    copyFileSync(join(__dirname, "../../docs/performance.md"), join(directory, "performance.md"));
    return { directory, read: (file: string) => readFileSync(join(directory, file), "utf8") };
  }

  test("shows losses, replaces a row that ran again and keeps the others", async () => {
    const { directory, read } = docs();
    const hit = (rate: number) => resultOf("hit-200b", "rate", { Breakwater: [rate], ioredis: [100] });
    await publish([hit(777), resultOf("write-set", "rate", { Breakwater: [25], ioredis: [100] })], directory);
    await publish([hit(50)], directory);
    expect(read("performance.md")).toMatch(/0\.50x the rate of ioredis +\| at least 1\.8x: \*\*short\*\*/);
    expect(read("performance/results.md")).toMatch(/`set` .*0\.25x/);
    expect(read("performance.md")).not.toContain("7.77x");
    expect(read("performance/targets.svg")).toContain(">0.50x<");
  });

  test("shows a script's CPU in a table of its own, as a multiple of an empty one", async () => {
    const { directory, read } = docs();
    const cost = (via: string, micros: number) =>
      resultOf(`cpu-claim-${via}`, "redisCpu", { Breakwater: [micros], "an empty script": [2] });
    await publish([cost("evalsha", 8), cost("fcall", 12)], directory);
    expect(read("performance.md")).toMatch(
      /Claim +\| 4\.00x \(8 µs\) +\| 6\.00x \(12 µs\): \*\*short\*\* +\| at most 5\.5x/,
    );
    expect(read("performance.md")).not.toContain("of an empty script");
  });

  test("writes nothing when the page has lost its markers", async () => {
    const { directory } = docs();
    writeFileSync(join(directory, "performance.md"), "# Performance\n");
    await expect(publish([], directory)).rejects.toThrow("lacks <!-- bench:targets -->");
    expect(readdirSync(directory)).toEqual(["performance.md"]);
  });
});
