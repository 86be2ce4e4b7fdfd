// How the calls of a script become one EVALSHA.
import { DITTO, toWire, type Argument, type Script } from "../scripts/script";
import { CommandSize, type Call } from "./batch";
import type { Link } from "./link";
import type { BatchCommand } from "./operation";
import { REPEATABLE_WRITES } from "./repeats";
import type { WireArgument } from "./wire";

const KEYS_PER_SCRIPT = 64;

/** A setting that is read as each command leaves. */
type Live<Value> = (link: Link, deadline: number) => Value;

/** What these settings are, unless they are given. */
const USUAL: Record<string, Live<number>> = {
  notBefore: (link) => link.notBefore,
  deadline: (_, deadline) => deadline,
};

export type Given<Settings> = Settings extends object
  ? {
      [Name in keyof Omit<Settings, "notBefore" | "deadline">]: Settings[Name] | Live<Settings[Name]>;
    } & Partial<Record<keyof Settings, unknown>>
  : Settings;

export interface ScriptOptions<Args> {
  /** Calls for one key reach Redis in the order made, among all ordered operations. */
  readonly ordered?: boolean;
  /** Keys per command, for scripts that do much work for each. */
  readonly mostKeys?: number;
  /** See `Command.bytes`. */
  readonly bytes?: boolean;
  /** See `Command.shares`. */
  readonly shares?: boolean;
  /** Completes the arguments of a command's calls, each time that it leaves. */
  readonly complete?: (calls: readonly { readonly args: Args }[]) => void;
}

export function scriptCommand<Args extends Argument[], Settings, Reply>(
  script: Script<Args, Settings, Reply>,
  settings: Given<Settings>,
  { mostKeys = KEYS_PER_SCRIPT, bytes, shares, complete }: ScriptOptions<Args>,
): BatchCommand {
  const oneKey = script.options !== undefined;
  const given = { ...USUAL, ...(settings as Record<string, Argument | Live<Argument>> | undefined) };
  const shared = script.settings
    .map((name) => given[name])
    .map((each) => (typeof each === "function" ? each : toWire(each)));
  const encode = (calls: readonly Call[], link: Link, deadline: number): WireArgument[] => {
    // V8 would soon make a literal here in the old heap, where it keeps its payloads alive until a full collection.
    const wire = Array.of<WireArgument>(script.sha1, String(calls.length));
    for (const call of calls) wire.push(call.key);
    for (const each of shared) wire.push(typeof each === "function" ? toWire(each(link, deadline)) : each);
    complete?.(calls as readonly Call<Reply, Args>[]);
    putArguments(wire, script, calls as [Call, ...Call[]]);
    return wire;
  };
  return {
    name: "evalsha",
    size: new CommandSize(oneKey ? 1 : mostKeys),
    oneReply: oneKey,
    bytes,
    shares,
    source: script.source,
    timely: shared.some((each) => each === USUAL.deadline),
    repeatable: script.readOnly || REPEATABLE_WRITES.has(script.name),
    encode,
  };
}

/** Each call's own arguments, in the short form if they differ only in their payloads. */
function putArguments(
  wire: WireArgument[],
  { args: names, payloads, options }: Pick<Script, "args" | "payloads" | "options">,
  calls: readonly [Call, ...Call[]],
): void {
  const first = calls[0].args;
  // A one-key script's options follow its arguments.
  const width = (options ? first : names).length;
  let alike = (calls.length - 1) * (width - payloads.length) > 1;
  for (let at = 0; at < width && alike; at++)
    alike = payloads.includes(at) || calls.every(({ args }) => args[at] === first[at]);
  for (let index = 0; index < calls.length; index++) {
    const { args } = calls[index] as Call;
    if (alike && index > 0) for (const at of payloads) wire.push(toWire(args[at]));
    else for (let at = 0; at < width; at++) wire.push(toWire(args[at]));
  }
  if (alike) wire.push(DITTO);
}
