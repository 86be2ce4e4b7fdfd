import { Batch, type Call, type Command } from "./batch";
import { CommandSize } from "./command-size";
import type { Topology } from "./connection/topology";
import { Lanes } from "./lanes";
import { Operation, scriptCommand, type SettingsFor } from "./operation";
import { Queue, type Dispatcher } from "./queue";
import type { Argument, Script } from "./script";
import { slotOf } from "./slot";

const KEYS_PER_MGET = 64;
const KEYS_PER_SCRIPT = 32;

function mget(): Command {
  return {
    name: "mget",
    size: new CommandSize(KEYS_PER_MGET),
    encode: (calls) => calls.map((call) => call.key),
  };
}

export interface OperationOptions {
  /** Calls for one key reach Redis in the order made, among all ordered operations. */
  readonly ordered?: boolean;
  /** Keys per command, for scripts that do much work for each. */
  readonly mostKeys?: number;
}

/** Gathers the calls of one tick into few commands, and sends each to the node that holds its keys. */
export class Runner implements Dispatcher {
  /** Plain `GET`s, batched into `MGET`. A missing key, or one of another type, replies `null`. */
  readonly get = new Operation<[], string | null>(new Queue(this, mget()), undefined);
  private readonly lanes = new Lanes(this);
  private due: Queue[] = [];

  constructor(private readonly topology: Topology) {}

  get sorting(): boolean {
    return this.topology.inCluster;
  }

  /** Keys and channels are used as given: the caller adds the prefix. */
  prepare<Args extends Argument[], Settings, Reply>(
    script: Script<Args, Settings, Reply>,
    settings: SettingsFor<NoInfer<Settings>>,
    { ordered = false, mostKeys = KEYS_PER_SCRIPT }: OperationOptions = {},
  ): Operation<Args, Reply> {
    const queue = new Queue(this, scriptCommand(script, settings, mostKeys));
    return new Operation(queue, ordered ? this.lanes : undefined);
  }

  schedule(queue: Queue): void {
    if (this.due.push(queue) > 1) return;
    // A lone caller is sent at once. Under load, waiting out this turn of the event loop gathers the
    // calls of every request that it handles.
    if (this.topology.primaries.some((link) => link.busy)) setImmediate(this.flush);
    else process.nextTick(this.flush);
  }

  dispatch(command: Command, calls: Call[]): void {
    const { topology } = this;
    if (!topology.settled) topology.afterSettling(this.dispatch.bind(this, command, calls));
    else if (topology.inCluster) this.dispatchBySlot(command, calls);
    else new Batch(topology, command, calls, topology.owner(0)).send();
  }

  private dispatchBySlot(command: Command, calls: Call[]): void {
    const open = new Map<number, Call[]>();
    const send = (group: Call[], slot: number): void => {
      const link = this.topology.owner(slot);
      link.cork();
      new Batch(this.topology, command, group, link).send();
    };
    for (const call of calls) {
      const slot = slotOf(call.key);
      const group = open.get(slot);
      if (group && group.length < command.size.keys) {
        group.push(call);
        continue;
      }
      if (group) send(group, slot);
      open.set(slot, [call]);
    }
    open.forEach(send);
  }

  private readonly flush = (): void => {
    const { due } = this;
    this.due = [];
    for (const queue of due) queue.flush();
  };
}
