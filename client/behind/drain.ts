import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { RedisUnavailableError } from "../errors";
import { checkOptions, checkSignal } from "../input/options";
import type { Backlog } from "./backlog";
import { DrainTimeoutError } from "./errors";
import { waitOf } from "./options";
import type { ShardState } from "./shards";
import type { DrainOptions } from "./types";

const FIRST_POLL = 5;
const LONGEST_POLL = 100;

/**
 * Follows one shard until the changes that it first held are gone, even if it never empties. One pass of the
 * queue is not enough, since a key that changed while it was being flushed goes to the back. A later pass is,
 * unless a row went to the back unflushed.
 */
class Watch {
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
  const { shards, space, flushers } = backlog;
  const deadline = performance.now() + timeout;
  let watches = shards.keys.map((key) => new Watch(key));
  signal?.throwIfAborted();
  await backlog.turns.ended();
  for (let pause = FIRST_POLL; ; pause = Math.min(pause * 1.5, LONGEST_POLL)) {
    const late = performance.now() >= deadline;
    await Promise.all(
      watches.map((watch) =>
        shards.inspect(watch.key).then(watch.see.bind(watch), (error: unknown) => {
          if (late || !(error instanceof RedisUnavailableError)) throw error;
        }),
      ),
    );
    watches = watches.filter((watch) => !watch.done);
    if (watches.length === 0) return;
    if (late) {
      const pending = watches.reduce((sum, watch) => sum + watch.pending, 0);
      throw new DrainTimeoutError(space.name, timeout, pending, [...flushers.values()][0]?.failure);
    }
    for (const flusher of flushers.values()) flusher.hurry();
    await sleep(pause);
    signal?.throwIfAborted();
  }
}
