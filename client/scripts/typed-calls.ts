import { LRUCache } from "lru-cache";
import { InvalidArgumentError } from "../errors";
import { keyText, type CacheKey } from "../input/key";
import { checkOptions } from "../input/options";
import { show } from "../input/show";
import { bundle } from "./generated";
import { toWire, type Operation } from "./operation";
import type { Runner } from "./runner";
import type { Argument, Script } from "./script";

type Method<S> =
  S extends Script<infer Args, infer Settings, infer Reply>
    ? [Settings] extends [object]
      ? (key: CacheKey, ...args: [...Args, settings: Settings]) => Promise<Reply>
      : (key: CacheKey, ...args: Args) => Promise<Reply>
    : never;

type Bundle = typeof bundle;

/** Each script as a method: the key, that key's arguments, then the settings if it has any. */
export type Scripts = {
  readonly [Group in keyof Bundle]: { readonly [Name in keyof Bundle[Group]]: Method<Bundle[Group][Name]> };
};

type AnyScript = Script<Argument[], Record<string, Argument>>;

/** What the methods need of the instance. */
interface Host {
  readonly runner: Runner;
  /** Goes before every key and channel. */
  readonly prefix: string;
  readonly life: { checkOpen(): void; readonly calls: { track(call: Promise<unknown>): void } };
}

export function typedCalls(host: Host): Scripts {
  const mapValues = <From, To>(from: Record<string, From>, map: (value: From) => To): Record<string, To> =>
    Object.fromEntries(Object.entries(from).map(([name, value]) => [name, map(value)]));
  const groups = bundle as unknown as Record<string, Record<string, AnyScript>>;
  return mapValues(groups, (group) => mapValues(group, (script) => method(host, script))) as Scripts;
}

function method({ runner, prefix, life }: Host, script: AnyScript): unknown {
  let operations: LRUCache<string, Operation<Argument[], unknown>> | undefined;

  /** Calls with equal settings share an operation, and so a command. */
  function operationFor(given: Record<string, unknown>): Operation<Argument[], unknown> {
    checkOptions(given, script.settings, `the settings of ${script.name}`);
    let signature = "";
    for (const name of script.settings) {
      const text = toWire(checked(given[name], name)).toString("latin1");
      signature += `${String(text.length)}:${text}`;
    }
    operations ??= new LRUCache({ max: 64 });
    let operation = operations.get(signature);
    if (!operation) {
      const settings = { ...given } as Record<string, Argument>;
      for (const name of script.channels) settings[name] &&= prefix + String(settings[name]);
      operation = runner.prepare(script, settings, { ordered: !script.readOnly });
      operations.set(signature, operation);
    }
    return operation;
  }

  function checked(value: unknown, name: string): Argument {
    const type = typeof value;
    // Past 2^53 a number has already lost digits, which the script could not tell.
    const exact =
      type === "number" ? Math.abs(value as number) <= Number.MAX_SAFE_INTEGER : type !== "object";
    if ((exact && type !== "function" && type !== "symbol") || Buffer.isBuffer(value))
      return value as Argument;
    throw new InvalidArgumentError(`${script.name}: ${name} cannot be ${show(value)}`);
  }

  return async (key: CacheKey, ...given: unknown[]): Promise<unknown> => {
    const settings = script.settings.length > 0 ? given.pop() : undefined;
    if (given.length > script.args.length) {
      throw new InvalidArgumentError(`${script.name} takes a key and then: ${script.args.join(", ")}`);
    }
    const args = script.args.map((name, at) => checked(given[at], name));
    life.checkOpen();
    const call = operationFor((settings ?? {}) as Record<string, unknown>).call(
      prefix + keyText(key),
      ...args,
    );
    life.calls.track(call);
    return call;
  };
}
