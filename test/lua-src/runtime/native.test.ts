import fc from "fast-check";
import { expect, test } from "vitest";
import { cut, digits, find, wholeNumber } from "../../../lua-src/runtime/native";
import { describeSingle } from "../../support";
import { compiled, script } from "./compiled";

const { run } = compiled({
  native: script(
    "native(key: Key, text: Bytes, part: Bytes, from: Count, to: Count, whole: Count): (string | number)[]",
    "return [cut(text, from, to), find(text, part, from), digits(wholeNumber(text) ?? -1), digits(whole)];",
  ),
});

describeSingle("the native helpers", (server) => {
  test("mean the same in Lua and in JavaScript", async () => {
    const redis = server.connect();
    const unit = fc.constantFrom(..."019.%|-e ");
    const texts = fc.oneof(fc.string({ unit }), fc.stringMatching(/^[0-8]{0,18}$/));
    const inputs = fc.tuple(
      texts,
      fc.string({ unit, minLength: 1, maxLength: 2 }),
      fc.nat(12),
      fc.nat(20),
      fc.maxSafeNat(),
    );
    for (const [text, part, from, to, whole] of fc.sample(inputs, { seed: 1, numRuns: 500 })) {
      expect(await run(redis, "native", ["k"], text, part, from, to, whole)).toEqual([
        [cut(text, from, to), find(text, part, from), digits(wholeNumber(text) ?? -1), digits(whole)],
      ]);
    }
  });
});
