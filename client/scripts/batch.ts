import { InvalidArgumentError, RedisUnavailableError } from "../errors";
import type { CommandSize } from "./command-size";
import type { Link } from "./connection/link";
import type { Request, WireArgument } from "./connection/session";
import type { Topology } from "./connection/topology";
import type { Argument } from "./script";

/** One key's share of a command. Exactly one of the two methods is called, and neither may throw. */
export interface Call<Reply = unknown, Args extends readonly Argument[] = readonly Argument[]> {
  readonly key: string;
  readonly args: Args;
  /** For ordered calls: true sends this call again, still ahead of later writes to its key. */
  retry?(reply: Reply, link: Link): boolean;
  onReply(reply: Reply, link: Link): void;
  onError(error: Error): void;
}

/** A command that takes many keys and replies once for each. */
export interface Command {
  readonly name: string;
  readonly size: CommandSize;
  /** The script to load if the node lacks it. */
  readonly source?: string;
  encode(calls: readonly Call[], link: Link): WireArgument[];
}

const MOST_TRIES = 16;
const TRY_AGAIN_AFTER = 20;
const IGNORE = (): void => undefined;

/** One command in flight. It is sent again only after a reply which proves that it did not run. */
export class Batch implements Request {
  private tries = 0;
  private asking = false;

  constructor(
    private readonly topology: Topology,
    private readonly command: Command,
    private readonly calls: readonly Call[],
    private link: Link,
  ) {}

  send(): void {
    const { link } = this;
    if (link.connecting) {
      link.afterConnect(this.send.bind(this));
      return;
    }
    link.readClockIfDue();
    if (this.asking) link.send("asking", [], { onReply: IGNORE, onError: IGNORE });
    link.send(this.command.name, this.command.encode(this.calls, link), this);
  }

  onReply(replies: unknown): void {
    const { calls, link } = this;
    link.repliedAt = link.clock.latest();
    this.command.size.learn(replies as unknown[]);
    for (let at = 0; at < calls.length; at++) {
      const reply = (replies as unknown[])[at];
      const call = calls[at] as Call;
      if (reply instanceof Error) call.onError(this.explain(reply));
      else call.onReply(reply, link);
    }
  }

  onError(error: Error): void {
    const code = error.name === "ReplyError" ? error.message.split(" ", 1)[0] : undefined;
    if (++this.tries > MOST_TRIES) {
      this.fail(new RedisUnavailableError(`Redis kept turning a command away: ${error.message}`));
    } else if (code === "NOSCRIPT") {
      this.loadScript();
    } else if (code === "MOVED" || code === "ASK") {
      this.asking = code === "ASK";
      void this.topology.redirect(this.link, error.message).then((link) => {
        this.link = link;
        this.send();
      });
    } else if ((code === "TRYAGAIN" || code === "BADARG" || code === "NOPERM") && this.calls.length > 1) {
      // One key's migration, bad argument or missing permission must not fail the calls beside it.
      for (const call of this.calls) new Batch(this.topology, this.command, [call], this.link).send();
    } else if (code === "TRYAGAIN") {
      setTimeout(this.send.bind(this), TRY_AGAIN_AFTER);
    } else {
      this.fail(error);
    }
  }

  private loadScript(): void {
    const request = { onReply: this.send.bind(this), onError: this.fail.bind(this) };
    this.link.send("script", ["load", this.command.source ?? ""], request);
  }

  private fail(error: Error): void {
    const explained = this.explain(error);
    for (const call of this.calls) call.onError(explained);
  }

  private explain(error: Error): Error {
    const badArgument = /^(?:ERR )?BADARG (.*)/s.exec(error.message)?.[1];
    return badArgument === undefined ? this.link.explain(error) : new InvalidArgumentError(badArgument);
  }
}
