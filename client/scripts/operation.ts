import type { Call, Command } from "./batch";
import { CommandSize } from "./command-size";
import type { Link } from "./connection/link";
import type { WireArgument } from "./connection/session";
import type { Lanes } from "./lanes";
import type { Queue } from "./queue";
import type { Argument, Script } from "./script";

/** A script with its settings. Calls made in one tick share commands. */
export class Operation<Args extends Argument[], Reply> {
  constructor(
    private readonly queue: Queue,
    private readonly lanes: Lanes | undefined,
  ) {}

  /** See `Queue.round`. */
  get round(): number {
    return this.queue.round;
  }

  call(key: string, ...args: Args): Promise<Reply> {
    return new Promise((onReply, onError) => {
      this.send({ key, args, onReply, onError });
    });
  }

  /** `call`, with the node that answered. */
  callAt(key: string, ...args: Args): Promise<readonly [Reply, Link]> {
    return new Promise((resolve, onError) => {
      const onReply = (reply: Reply, link: Link): void => {
        resolve([reply, link]);
      };
      this.send({ key, args, onReply, onError });
    });
  }

  /** `call` without the promise, for hot paths. While Redis is down `onError` may run before this returns. */
  send(call: Call<Reply, Args>): void {
    if (this.lanes) this.lanes.add(this.queue, call);
    else this.queue.add(call);
  }
}

/** Settings may depend on the node, and are then read as each command is sent. */
export type SettingsFor<Settings> = Settings | ((link: Link) => Settings);

export function scriptCommand<Args extends Argument[], Settings, Reply>(
  script: Script<Args, Settings, Reply>,
  settings: SettingsFor<Settings>,
  mostKeys: number,
): Command {
  const width = script.args.length;
  return {
    name: "evalsha",
    size: new CommandSize(mostKeys),
    source: script.source,
    encode(calls, link) {
      const wire: WireArgument[] = [script.sha1, String(calls.length)];
      for (const call of calls) wire.push(call.key);
      const shared = typeof settings === "function" ? (settings as (link: Link) => Settings)(link) : settings;
      for (const name of script.settings) wire.push(toWire((shared as Record<string, Argument>)[name]));
      for (const { args } of calls) for (let at = 0; at < width; at++) wire.push(toWire(args[at]));
      return wire;
    },
  };
}

export function toWire(argument: Argument): WireArgument {
  if (typeof argument === "string" || typeof argument === "object") return argument;
  if (typeof argument === "boolean") return argument ? "1" : "0";
  return argument === undefined ? "" : String(argument);
}
