import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Redis } from "ioredis";
import type { Manifest } from "../../tools/build/manifest";

export type Via = "EVALSHA" | "FCALL";
type Value = string | number | bigint | boolean | Buffer | undefined;
type Named = Record<string, Value>;

const read = (file: string) => readFileSync(join(__dirname, "../../dist-lua", file), "utf8");

/** Loads dist-lua/ into a server, and returns the manifest that describes it. */
export async function loadBundle(connection: Redis, via: Via) {
  const manifest = JSON.parse(read("manifest.json")) as Manifest;
  if (via === "FCALL") await connection.function("LOAD", "REPLACE", read(manifest.library.file));
  else await Promise.all(manifest.scripts.map(({ file }) => connection.script("LOAD", read(file))));
  return manifest;
}

function encode(value: Value) {
  if (typeof value === "boolean") return value ? "1" : "0";
  return Buffer.isBuffer(value) ? value : String(value ?? "");
}

/** Calls scripts as a client in another language would: knowing the manifest and nothing else. */
export function scriptCaller(connection: () => Redis, manifest: () => Manifest, via: Via) {
  function entry(name: string) {
    const script = manifest().scripts.find((candidate) => candidate.name === name);
    if (!script) throw new Error(`The manifest has no script ${name}; try \`npm run build:lua\``);
    return script;
  }

  function lineUp(name: string, calls: [key: string, args?: Named][], settings: Named) {
    const { args } = entry(name);
    const pick = (given: Named, shared: boolean) => {
      const wanted = args.filter((arg) => arg.shared === shared);
      const unknown = Object.keys(given).find((key) => !wanted.some((arg) => arg.name === key));
      if (unknown) throw new Error(`${name} has no ${shared ? "setting" : "argument"} ${unknown}`);
      return wanted.map((arg) => given[arg.name]);
    };
    return [...pick(settings, true), ...calls.flatMap(([, own = {}]) => pick(own, false))];
  }

  async function send(method: "call" | "callBuffer", name: string, keys: string[], argv: Value[]) {
    const id = via === "FCALL" ? entry(name).function : entry(name).sha1;
    return (await connection()[method](via, [id, keys.length, ...keys, ...argv.map(encode)])) as unknown[];
  }

  async function sendOne(method: "call" | "callBuffer", name: string, key: string, named: Named) {
    const isShared = (arg: string) => entry(name).args.some((known) => known.name === arg && known.shared);
    const part = (shared: boolean) =>
      Object.fromEntries(Object.entries(named).filter(([arg]) => isShared(arg) === shared));
    const [reply] = await send(method, name, [key], lineUp(name, [[key, part(false)]], part(true)));
    if (reply instanceof Error) throw reply;
    return reply;
  }

  return {
    /** One key's reply, or its error thrown. Arguments and settings go together; those left out travel as "". */
    call: <Reply = unknown>(name: string, key: string, args: Named = {}) =>
      sendOne("call", name, key, args) as Promise<Reply>,
    /** As `call`, with text as Buffers. */
    callBuffer: <Reply = unknown>(name: string, key: string, args: Named = {}) =>
      sendOne("callBuffer", name, key, args) as Promise<Reply>,
    /** One reply for each key, with an Error in the place of a key that failed. */
    callMany: (name: string, calls: [key: string, args?: Named][], settings: Named = {}) =>
      send(
        "call",
        name,
        calls.map(([key]) => key),
        lineUp(name, calls, settings),
      ),
    /** KEYS and ARGV exactly as given. */
    callRaw: (name: string, keys: string[], argv: Value[]) => send("call", name, keys, argv),
  };
}
