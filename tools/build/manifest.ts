import { createHash } from "node:crypto";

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
  doc: string;
  /** The empty string stands for "none". */
  optional: boolean;
  /** Sent once, before the arguments of the first key. */
  shared: boolean;
}

/** What a script's signature and doc comment say. */
export interface Contract {
  name: string;
  /** Relative to dist-lua/. */
  file: string;
  doc: string;
  keys: { name: string; doc: string }[];
  /** The shared arguments, then those that repeat for each key. */
  args: ArgumentEntry[];
  /** Each form that one key's reply can take, as a TypeScript type. */
  replies: string[];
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
  scripts: (ScriptEntry & { function: string })[];
}

/** All that the outputs are written from. */
export interface BuiltScript {
  entry: ScriptEntry;
  lua: string;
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
    scripts: scripts.map(({ entry }) => ({
      ...entry,
      function: `${library}_${entry.name.replace(".", "_")}`,
    })),
  };
}
