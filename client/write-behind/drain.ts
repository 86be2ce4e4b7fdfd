import { DrainTimeoutError, type DrainOptions } from "../api/write-behind";
import { RedisUnavailableError } from "../core/errors";
import { checkOptions, checkSignal } from "../core/input";
import { backOff, monotonic } from "../core/time";
import type { Backlog } from "./backlog";
import { waitOf } from "./options";
import type { ShardState } from "./shards";

const FIRST_POLL = 5;
const LONGEST_POLL = 100;

/**
 * Follows one shard until the changes that it first held are gone, even if it never empties. One pass of the
 * queue is not enough, since a key that changed while it was being flushed goes to the back. A later pass is,
 * unless a row went to the back unflushed.
 */
class ShardDrain {
  done = false;
  pending = 0;
  private passes = 0;
  private start: ShardState | undefined;

  constructor(readonly key: string) {}

  see(state: ShardState): void {
    const { start } = this;
    this.pending = state.pending;
    this.done = state.pending === 0;
    if (!start || state.tail < start.tail) {
      this.start = state;
    } else if (state.head >= start.tail) {
      this.done ||= ++this.passes > 1 && state.deferrals === start.deferrals;
      this.start = state;
    }
  }
}

export async function drain(backlog: Backlog, options: DrainOptions | undefined): Promise<void> {
  checkOptions(options, ["timeout", "signal"], "drain");
  const timeout = options?.timeout === undefined ? 30_000 : waitOf(options.timeout, "timeout");
  const signal = checkSignal(options?.signal);
  const { shards, name } = backlog;
  const deadline = monotonic() + timeout;
  let drains = shards.keys.map((key) => new ShardDrain(key));
  signal?.throwIfAborted();
  await backlog.order.ended();
  for (let polls = 0; ; polls++) {
    const late = monotonic() >= deadline;
    await Promise.all(
      drains.map((each) =>
        shards.inspect(each.key).then(each.see.bind(each), (error: unknown) => {
          if (late || !(error instanceof RedisUnavailableError)) throw error;
        }),
      ),
    );
    drains = drains.filter((each) => !each.done);
    if (drains.length === 0) return;
    if (late) {
      const pending = drains.reduce((sum, each) => sum + each.pending, 0);
      throw new DrainTimeoutError(name, timeout, pending, backlog.flushers[0]?.failure);
    }
    backlog.hurry();
    await backlog.untilCaughtUp(backOff(polls / 2, FIRST_POLL, LONGEST_POLL));
    signal?.throwIfAborted();
  }
}
