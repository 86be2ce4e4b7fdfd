import { RedisUnavailableError } from "../core/errors";
import { KeyOrder } from "../core/key-order";
import { nextTick, type Scheduler } from "../core/time";
import { toWire, type Argument, type Script } from "../scripts/script";
import { Batch, CommandSize, type Call, type Command } from "./batch";
import { Link } from "./link";
import { Messages } from "./messages";
import { Operation, type Dispatcher, type Flushable } from "./operation";
import { scriptCommand, type Given, type ScriptOptions } from "./script-command";
import { slotOf } from "./slot";
import type { Source } from "./source";
import { Topology } from "./topology";

const KEYS_PER_MGET = 128;
const KEYS_PER_DEL = 512;

/** The way to Redis. It gathers the calls of one tick into few commands, and sends each to the node with its keys. */
export class Transport implements Dispatcher {
  readonly topology: Topology;
  readonly messages: Messages;
  /** Plain `GET`s, batched into `MGET`. A missing key, or one of another type, replies `null`. */
  readonly get = new Operation<[], string | null>(this, {
    name: "mget",
    size: new CommandSize(KEYS_PER_MGET),
    repeatable: true,
    fetches: true,
    encode: (calls) => calls.map((call) => call.key),
  });
  /** Plain `DEL`s, batched. */
  readonly del = new Operation<[], unknown>(this, {
    name: "del",
    size: new CommandSize(KEYS_PER_DEL),
    oneReply: true,
    repeatable: true,
    encode: (calls) => calls.map((call) => call.key),
  });
  private readonly order = new KeyOrder();
  private unflushed: Flushable[] = [];
  /** The latest flush had more than one call. */
  private crowded = false;

  constructor(source: Source, timeout: number, scheduler: Scheduler) {
    this.topology = new Topology(source, timeout, scheduler);
    this.messages = new Messages(this.topology);
  }

  get allDown(): boolean {
    return this.topology.primaries.every((link) => link.failure);
  }

  get runsDry(): boolean {
    return (this.topology.primaries[0]?.lanes?.main.unanswered ?? 0) < 2;
  }

  sorts({ name }: Command): boolean {
    return this.topology.inCluster || this.topology.boundToSlots.has(name);
  }

  onUp(listener: () => void): void {
    this.topology.on("up", listener);
  }

  /** Keys and channels are used as given. */
  prepare<Args extends Argument[], Settings, Reply>(
    script: Script<Args, Settings, Reply>,
    settings: Given<NoInfer<Settings>>,
    options: ScriptOptions<NoInfer<Args>> = {},
  ): Operation<Args, Reply> {
    return new Operation(
      this,
      scriptCommand(script, settings, options),
      options.ordered ? this.order : undefined,
    );
  }

  /** Any one command, on the node that holds `key`. */
  async call(key: string, command: Omit<Command, "encode" | "size">, ...args: Argument[]): Promise<unknown> {
    const { topology } = this;
    await topology.found();
    return new Promise((onReply, onError) => {
      const whole = { ...command, encode: () => args.map(toWire) };
      new Batch(topology, whole, [{ key, args, onReply, onError }], topology.owner(slotOf(key))).send();
    });
  }

  /** Resolves when every primary answers, and rejects with the cause if one does not. */
  async ready(): Promise<void> {
    await Promise.all((await this.topology.found()).map((link) => link.call("ping")));
  }

  close(): void {
    this.messages.close();
    this.topology.close();
  }

  flushSoon(operation: Flushable): void {
    if (this.unflushed.push(operation) > 1) return;
    // A lone caller is sent at once. Under load, waiting out this turn of the event loop gathers the
    // calls of every request that it handles.
    if (this.crowded || this.topology.primaries.some((link) => link.busy))
      this.topology.scheduler.afterTurn(this.flush);
    else nextTick(this.flush);
  }

  dispatch(command: Command, calls: Call[], keysEach: number): void {
    const { topology } = this;
    if (!topology.settled) topology.afterSettling(() => this.dispatch(command, calls, keysEach));
    else if (this.sorts(command)) this.dispatchBySlot(command, calls, keysEach);
    else if (calls.length <= keysEach) new Batch(topology, command, calls, topology.owner(0)).send();
    else {
      topology.owner(0).cork();
      for (let from = 0; from < calls.length; from += keysEach)
        this.dispatch(command, calls.slice(from, from + keysEach), keysEach);
    }
  }

  private dispatchBySlot(command: Command, calls: Call[], keysEach: number): void {
    const open = new Map<number, Call[]>();
    const send = (group: Call[], slot: number): void => {
      const link = this.topology.owner(slot);
      link.cork();
      new Batch(this.topology, command, group, link).send();
    };
    for (const call of calls) {
      const slot = slotOf(call.key);
      const group = open.get(slot);
      if (group && group.length < keysEach) {
        group.push(call);
        continue;
      }
      if (group) send(group, slot);
      open.set(slot, [call]);
    }
    open.forEach(send);
  }

  private readonly flush = (): void => {
    const { unflushed } = this;
    this.unflushed = [];
    // A write to the socket costs as much as ten hits.
    if (unflushed.length > 1) this.topology.primaries[0]?.cork();
    let calls = 0;
    for (const operation of unflushed) calls += operation.flush();
    this.crowded = calls > 1;
  };
}

/** A link of its own to whichever node holds one key, for commands that block or are large. Replies hold Buffers. */
export class DedicatedLink {
  private link: Link | undefined;
  private closedBy: Error | undefined;

  /** `longestBlock` is added to the time for which the node may be silent. */
  constructor(
    private readonly transport: Transport,
    readonly key: string,
    private readonly longestBlock: number,
  ) {}

  call(name: string, ...args: Argument[]): Promise<unknown> {
    if (this.closedBy) return Promise.reject(this.closedBy);
    return this.transport.call(this.key, { name, bytes: true, via: this.beside }, ...args);
  }

  close(reason: Error): void {
    this.closedBy = reason;
    this.link?.close(reason);
  }

  private readonly beside = (shared: Link): Link => {
    if (shared.failure) return shared;
    if (this.link?.endpoint === shared.endpoint) return this.link;
    const { timeout, scheduler } = this.transport.topology;
    this.link?.close(new RedisUnavailableError("The key has moved to another node"));
    this.link = new Link(shared.endpoint, this.longestBlock + 2 * timeout, scheduler);
    if (this.closedBy) this.link.close(this.closedBy);
    return this.link;
  };
}
