import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { compile } from "./compile";

// The cases are compiled and never run. `npm run test:package` also compiles them against the packed declarations.
const folder = join(__dirname, "cases");
const cases = readdirSync(folder);
const wrong = join(folder, "wrong.ts");
const WRONG = `import { expectTypeOf } from "expect-type";
import type { Lock } from "redis-breakwater";
expectTypeOf<Lock["fence"]>().toEqualTypeOf<string>();
// @ts-expect-error
const right: Lock["fence"] = 1;`;

let compiled: ReturnType<typeof compile>;
beforeAll(() => {
  compiled = compile(
    cases.map((file) => join(folder, file)),
    new Map([[wrong, WRONG]]),
  );
});

test.each(cases)("the types are as %s says", (file) => {
  expect(compiled.errorsIn(join(folder, file))).toEqual([]);
});

test("a wrong type and a misuse that compiles are both reported", () => {
  expect(compiled.errorsIn(wrong)).toEqual([
    expect.stringContaining("wrong.ts:3:"),
    expect.stringContaining("wrong.ts:4:"),
  ]);
});
