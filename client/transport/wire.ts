import { Buffer } from "node:buffer";
import { Command } from "ioredis";

export type WireArgument = string | Buffer;

const AS_TEXT = { replyEncoding: "utf8" } as const;
/** Text below this length is copied by a loop, which is quicker than a call into Node.js. */
const SHORT = 48;
/** Below this length, room for three bytes a character is cheaper than counting them. */
const LONG = 2048;
const ARRAY = "*".charCodeAt(0);
const BULK = "$".charCodeAt(0);
const ZERO = "0".charCodeAt(0);

/** ioredis flattens, converts and measures each argument, which costs a sixth of a hit. This writes each once. */
export class WireCommand extends Command {
  constructor(
    name: string,
    private readonly words: WireArgument[],
    bytes = false,
  ) {
    super(name, [], bytes ? {} : AS_TEXT);
    this.args = words;
  }

  override toWritable(): Buffer {
    const { name, words } = this;
    let room = 32 + name.length;
    for (const word of words) room += 16 + (word.length < LONG ? 3 * word.length : Buffer.byteLength(word));
    const wire = Buffer.allocUnsafe(room);
    let at = putWord(wire, putCount(wire, 0, ARRAY, words.length + 1), name);
    for (const word of words) at = putWord(wire, at, word);
    return wire.subarray(0, at);
  }
}

function digitsIn(count: number): number {
  let digits = 1;
  for (let limit = 10; limit <= count; limit *= 10) digits++;
  return digits;
}

/** Each of these returns the place after what it has written. */
function putCount(wire: Buffer, at: number, mark: number, count: number): number {
  const last = at + digitsIn(count);
  wire[at] = mark;
  for (let place = last; place > at; place--, count = (count / 10) | 0) wire[place] = ZERO + (count % 10);
  return endLine(wire, last + 1);
}

function endLine(wire: Buffer, at: number): number {
  wire[at] = 13;
  wire[at + 1] = 10;
  return at + 2;
}

function putWord(wire: Buffer, at: number, word: WireArgument): number {
  const start = putCount(wire, at, BULK, word.length);
  if (typeof word !== "string") return endLine(wire, start + word.copy(wire, start));
  if (word.length < SHORT) {
    let seen = 0;
    for (let index = 0; index < word.length; index++) seen |= wire[start + index] = word.charCodeAt(index);
    if (seen < 128) return endLine(wire, start + word.length);
  }
  // Lengths count bytes, so this one may need a digit more than was left for it.
  const length = wire.write(word, start);
  const moved = at + 3 + digitsIn(length);
  if (moved > start) wire.copyWithin(moved, start, start + length);
  return endLine(wire, putCount(wire, at, BULK, length) + length);
}
