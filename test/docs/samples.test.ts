import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { compile, root } from "../types/compile";
import { pages } from "./pages";

const samples = pages.flatMap(({ path, samples }) =>
  samples.map(({ code, line }, at) => ({
    title: `${path}:${line}`,
    file: join(root, `${path}.${at}.ts`),
    // Padded, so that an error's line is its line in the page.
    source: "\n".repeat(line) + code,
  })),
);

let compiled: ReturnType<typeof compile>;
beforeAll(() => {
  compiled = compile([], new Map(samples.map(({ file, source }) => [file, source])));
});

test.each(samples.map(({ title, file }) => [title, file]))(
  "the sample at %s compiles on its own",
  (_, file) => {
    expect(compiled.errorsIn(file)).toEqual([]);
  },
);
