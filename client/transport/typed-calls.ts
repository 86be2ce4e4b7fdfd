import { LRUCache } from "lru-cache";
import type { Scripts } from "../api/breakwater";
import { InvalidArgumentError } from "../core/errors";
import { checkOptions, keyText, type CacheKey } from "../core/input";
import type { Life } from "../core/life";
import { methodsOver, optionWords, type AnyScript, type Named, type Sender } from "../scripts/calls";
import { toWire, type Argument } from "../scripts/script";
import type { Operation } from "./operation";
import type { Transport } from "./transport";

/** What the methods need of the instance. */
interface ScriptHost {
  readonly transport: Transport;
  /** Goes before every key and channel, and is taken off the keys in a reply. */
  readonly prefix: string;
  readonly life: Life;
}

export function typedCalls(host: ScriptHost): Scripts {
  return methodsOver((script) => senderOf(host, script), InvalidArgumentError);
}

function senderOf({ transport, prefix, life }: ScriptHost, script: AnyScript): Sender<CacheKey> {
  const names = script.options ?? script.settings;
  let operations: LRUCache<string, Operation<Argument[], unknown>> | undefined;

  /** Calls with equal settings share an operation, and so a command. */
  function operationFor(given: Named): Operation<Argument[], unknown> {
    let signature = "";
    for (const name of script.settings) {
      const text = toWire(given[name]).toString("latin1");
      signature += `${text.length}:${text}`;
    }
    operations ??= new LRUCache({ max: 64 });
    let operation = operations.get(signature);
    if (!operation) {
      const settings = Object.fromEntries(script.settings.map((name) => [name, given[name]]));
      for (const name of script.channels) settings[name] &&= prefix + String(settings[name]);
      operation = transport.prepare(script, settings, { ordered: !script.readOnly, bytes: true });
      operations.set(signature, operation);
    }
    return operation;
  }

  return async (key, args, named) => {
    checkOptions(named, names, `the ${script.options ? "options" : "settings"} of ${script.name}`);
    life.checkOpen();
    if (names.includes("prefix")) named.prefix ??= prefix;
    const call = operationFor(named).call(
      prefix + keyText(key),
      ...args,
      ...(script.options ? optionWords(named) : []),
    );
    life.calls.track(call);
    if (!script.repliesKeys) return call;
    return ((await call) as Buffer[]).map((name) => name.subarray(Buffer.byteLength(prefix)));
  };
}
