import { Buffer } from "node:buffer";
import { Command } from "ioredis";

export type WireArgument = string | Buffer;

const AS_TEXT = { replyEncoding: "utf8" } as const;
/** Text below this length is copied by a loop, which is quicker than a call into Node.js. */
const SHORT = 48;
/** Below this length, room for three bytes a character is cheaper than counting them. */
const LONG = 2048;
/** By a word's length, what stands between it and the word before. */
const BETWEEN = Array.from({ length: 128 }, (_, length) => `\r\n$${length}\r\n`);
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

  override toWritable(): string | Buffer {
    const { name, words } = this;
    const [text, joined] = joinStart(`*${words.length + 1}\r\n$${name.length}\r\n${name}`, words);
    if (joined === words.length) return text;
    let room = text.length;
    for (let index = joined; index < words.length; index++) {
      const word = words[index] as WireArgument;
      room += 16 + (word.length < LONG ? 3 * word.length : Buffer.byteLength(word));
    }
    const wire = Buffer.allocUnsafe(room);
    let at = wire.write(text);
    for (let index = joined; index < words.length; index++)
      at = putWord(wire, at, words[index] as WireArgument);
    return wire.subarray(0, at);
  }
}

/** A command starts with keys and settings, which are quickest as one text. Gives that, and how many words it has. */
function joinStart(head: string, words: readonly WireArgument[]): [text: string, words: number] {
  let text = head;
  let count = 0;
  for (const word of words) {
    if (typeof word !== "string" || word.length >= BETWEEN.length) break;
    text += (BETWEEN[word.length] as string) + word;
    count++;
  }
  text += "\r\n";
  // Lengths count bytes.
  return Buffer.byteLength(text) === text.length ? [text, count] : [`${head}\r\n`, 0];
}

function digitsIn(count: number): number {
  let digits = 1;
  for (let limit = 10; limit <= count; limit *= 10) digits++;
  return digits;
}

/** Each of these returns the place after what it has written. */
function putCount(wire: Buffer, at: number, count: number): number {
  const last = at + digitsIn(count);
  wire[at] = BULK;
  for (let place = last; place > at; place--, count = (count / 10) | 0) wire[place] = ZERO + (count % 10);
  return endLine(wire, last + 1);
}

function endLine(wire: Buffer, at: number): number {
  wire[at] = 13;
  wire[at + 1] = 10;
  return at + 2;
}

function putWord(wire: Buffer, at: number, word: WireArgument): number {
  const start = putCount(wire, at, word.length);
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
  return endLine(wire, putCount(wire, at, length) + length);
}
