import { expect, test } from "vitest";
import { describeSingle } from "../../support";
import { compiled, script } from "./compiled";

const { run } = compiled({
  redis: script(
    "use(key: Key): (string | number)[]",
    'return [bit.band(7, 2), cjson.encode({ a: 1 }), struct.pack("BB", 104, 105)];',
  ),
  javascript: script(
    "use(key: Key, text: Bytes): (string | number)[]",
    `const counts = new Map<string, number>();
    const words = text.split(",").filter((word) => word !== "").sort();
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    return [words.join("+"), counts.size, isEven(words.length) ? Parity.Even : Parity.Odd];`,
    `const enum Parity { Even = "even", Odd = "odd" }
    function isEven(count: number): boolean { return count === 0 || isOdd(count - 1); }
    function isOdd(count: number): boolean { return count !== 0 && isEven(count - 1); }`,
  ),
});

describeSingle("a script", (server) => {
  test("can use the libraries that Redis adds to Lua", async () => {
    expect(await run(server.connect(), "redis", ["k"])).toEqual([[2, '{"a":1}', "hi"]]);
  });

  test("can use JavaScript's collections, enums and functions that call each other", async () => {
    expect(await run(server.connect(), "javascript", ["k"], "b,a,,b")).toEqual([["a+b+b", 2, "odd"]]);
  });
});
