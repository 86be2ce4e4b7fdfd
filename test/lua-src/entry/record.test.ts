import fc from "fast-check";
import { expect, test } from "vitest";
import { readEntry, readLease, writeEntry, writeLease } from "../../../lua-src/entry/record";
import { readWriters, writeWriters } from "../../../lua-src/entry/writers";
import { isTrustedToken } from "../../../lua-src/tag/token";
import { describeSingle } from "../../support";
import { compiled, script } from "../runtime/compiled";
import { sourcesOf } from "./sources";

const { run } = compiled({
  ...sourcesOf("entry", ["record.ts", "writers.ts"]),
  ...sourcesOf("tag", ["token.ts"]),
  "read-all": script(
    "readAll(key: Key, text: Bytes): string[]",
    `const entry = readEntry(text);
     const lease = readLease(text);
     const writers = readWriters(text);
     return [
       entry === undefined ? "" : writeEntry(entry),
       lease === undefined ? "" : writeLease(lease),
       writers === undefined ? "" : writeWriters(writers),
       isTrustedToken(text, 5) ? "trusted" : "",
     ];`,
    `import { readEntry, readLease, writeEntry, writeLease } from "../entry/record";
     import { readWriters, writeWriters } from "../entry/writers";
     import { isTrustedToken } from "../tag/token";`,
  ),
});

function inJavaScript(text: string) {
  const [entry, lease, writers] = [readEntry(text), readLease(text), readWriters(text)];
  return [
    entry ? writeEntry(entry) : "",
    lease ? writeLease(lease) : "",
    writers ? writeWriters(writers) : "",
    isTrustedToken(text, 5) ? "trusted" : "",
  ];
}

describeSingle("the record modules", (server) => {
  test("accept, refuse and write the same text in Lua and in JavaScript", async () => {
    const redis = server.connect();
    const odd = fc.constantFrom(
      "",
      "h",
      "-1",
      "7-x",
      "007",
      "1e3",
      " 1",
      "0x1",
      "é",
      "🌊",
      "\0",
      "9".repeat(17),
    );
    const field = fc.oneof({ weight: 4, arbitrary: fc.maxSafeNat().map(String) }, odd);
    const texts = fc
      .tuple(
        fc.constantFrom("1V", "1N", "1T", "1L", "1W", "1G", "1G7-", "2V", "é", ""),
        fc.array(field, { maxLength: 7 }),
        fc.constantFrom("|", "|", "|", ""),
        fc.string({ unit: fc.constantFrom(..."1V,|é🌊\0") }),
      )
      .map(([kind, fields, bar, payload]) => kind + fields.join() + bar + payload);
    const sample = fc.sample(texts, { seed: 1, numRuns: 4000 });
    const expected = sample.map(inJavaScript);
    for (let start = 0; start < sample.length; start += 1000) {
      const some = sample.slice(start, start + 1000);
      const keys = some.map(() => "unused");
      expect(await run(redis, "read-all", keys, ...some)).toEqual(expected.slice(start, start + 1000));
    }
    for (const reader of [0, 1, 2, 3])
      expect(expected.filter((row) => row[reader]).length).toBeGreaterThan(10);
  });
});
