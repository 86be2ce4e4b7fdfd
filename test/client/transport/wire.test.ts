import fc from "fast-check";
import { Command } from "ioredis";
import { expect, test } from "vitest";
import { WireCommand } from "../../../client/transport/wire";

test("a command has the bytes that ioredis would send, whatever its text", () => {
  const unit = fc.constantFrom("a", "\r\n", "\0", "\x7f", "é", "Ā", "山", "😀", "\ud800");
  const edge = fc.constantFrom(
    0,
    1,
    3,
    4,
    9,
    10,
    33,
    34,
    47,
    48,
    99,
    100,
    127,
    128,
    333,
    334,
    999,
    2047,
    2048,
    9999,
  );
  const word = fc.oneof(
    fc.string({ maxLength: 20 }),
    fc.string({ unit, maxLength: 60 }),
    fc.tuple(unit, edge).map(([text, times]) => text.repeat(times)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 12 }), (words) => {
      const expected = Buffer.from(new Command("evalsha", words).toWritable({}));
      expect(Buffer.from(new WireCommand("evalsha", words).toWritable()).equals(expected)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});
