import { createHash } from "node:crypto";
import { hashTagOf, MOST_COPIES } from "../../lua-src/copy/placement";
import type { Program } from "./lua/program";
import { templates } from "./templates";

export const MANIFEST_FORMAT = 1;
export const MOST_KEYS = 1000;

export interface ArgumentEntry {
  name: string;
  /** The name of its type in the signature. */
  type: string;
  /** How a caller writes it: booleans as 0 or 1, numbers in decimal. */
  encoding: "text" | "bytes" | "integer" | "number" | "boolean";
  /** The only values that it takes, if it is a choice. */
  values?: string[];
  /** What the script accepts, as its BADARG error words it. */
  rule: string;
  /** The bounds of a number, as text where a double would not hold them. */
  least?: number | string;
  most?: number | string;
  /** A regular expression that all accepted text matches. */
  pattern?: string;
  mostBytes?: number;
  doc: string;
  /** The empty string stands for "none". */
  optional: boolean;
  /** Sent once, before the arguments of the first key. */
  shared: boolean;
  /** An option: sent after its name, or left out. */
  named?: true;
  default?: string | number | boolean;
}

export function isChannel({ type }: Pick<ArgumentEntry, "type">): boolean {
  return type.endsWith("Channel");
}

/** The short form of a batch command repeats every argument of a key but these. */
export function isPayload({ type }: Pick<ArgumentEntry, "type">): boolean {
  return type === "Bytes";
}

/** One form of a reply, or of a part of it. */
export interface Shape {
  /** `key` is the name of a Redis key. */
  type: "text" | "bytes" | "key" | "integer" | "null" | "list";
  /** Present if it is always this. */
  value?: string | number;
  items?: Item[];
}

/** A place in a list. */
export interface Item {
  name?: string;
  /** The list may end before it. */
  optional?: true;
  /** It fills the rest of the list. */
  repeated?: true;
  oneOf: Shape[];
}

/** What a script's signature and doc comment say. */
export interface Contract {
  name: string;
  /** Relative to dist-lua/. */
  file: string;
  doc: string;
  /** It takes many keys, and replies with a list that has one element for each. */
  batch: boolean;
  keys: { name: string; doc: string }[];
  /** The shared arguments, then those that repeat for each key. */
  args: ArgumentEntry[];
  options: ArgumentEntry[];
  /** Each form that one key's reply can take. */
  replies: Shape[];
  repliesDoc: string;
}

export interface ScriptEntry extends Contract {
  sha1: string;
  readOnly: boolean;
  commands: string[];
  /** Its flags in the Functions library. */
  flags: string[];
}

export interface Manifest {
  format: number;
  bundle: string;
  maxKeys: number;
  library: { name: string; file: string };
  /** How keys and channels are spelt, with `<name>` for each part. */
  keys: Record<string, string>;
  channels: Record<string, string>;
  /** The `<hashTag>` of each copy of a hot key. */
  hashTags: string[];
  scripts: (ScriptEntry & { function: string })[];
}

/** All that the outputs are written from. */
export interface BuiltScript {
  entry: ScriptEntry;
  lua: string;
  /** Absent from a script that could not be built, and keeps its last output. */
  program?: Program;
}

export function sha1(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}

export function manifestOf(scripts: BuiltScript[]): Manifest {
  const identity = scripts.map(({ entry }) => [entry.name, entry.sha1, entry.flags]);
  const bundle = sha1(JSON.stringify(identity)).slice(0, 12);
  const library = `breakwater_${bundle}`;
  return {
    format: MANIFEST_FORMAT,
    bundle,
    maxKeys: MOST_KEYS,
    library: { name: library, file: "functions.lua" },
    keys: templates("Key"),
    channels: templates("Channel"),
    hashTags: Array.from({ length: MOST_COPIES }, (_, index) => hashTagOf(index)),
    scripts: scripts.map(({ entry }) => ({
      ...entry,
      function: `${library}_${entry.name.replace(".", "_")}`,
    })),
  };
}
