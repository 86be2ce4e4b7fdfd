import { RedisUnavailableError } from "../errors";
import type { Call } from "./batch";
import type { Dispatcher, Queue } from "./queue";
import { TransientMap } from "./transient-map";

interface Run {
  readonly queue: Queue;
  readonly calls: Call[];
}

interface Lane {
  unanswered: number;
  /** Calls of the command in flight that must go again. */
  again: Run | undefined;
  /** Later writes, as runs that each go to one queue. */
  readonly behind: Run[];
}

const MOST_WAITING = 100_000;

/**
 * Keeps one key's writes in order by having one command in flight for it at a time. Pipelining would let
 * a later write overtake one that is sent again after `NOSCRIPT` or a redirect.
 */
export class Lanes {
  private readonly lanes = new TransientMap<string, Lane>();
  private waiting = 0;

  constructor(private readonly dispatcher: Dispatcher) {}

  add(queue: Queue, call: Call): void {
    const lane = this.lanes.get(call.key);
    if (!lane) {
      const opened = { unanswered: 1, behind: [], again: undefined };
      this.lanes.set(call.key, opened);
      queue.add(this.follow(opened, queue, call));
    } else if (this.waiting >= MOST_WAITING) {
      call.onError(new RedisUnavailableError(`${String(MOST_WAITING)} writes are already waiting for Redis`));
    } else {
      this.waiting++;
      const last = lane.behind.at(-1);
      if (last?.queue === queue && last.calls.length < queue.command.size.keys) last.calls.push(call);
      else lane.behind.push({ queue, calls: [call] });
    }
  }

  private follow(lane: Lane, queue: Queue, call: Call): Call {
    return {
      key: call.key,
      args: call.args,
      onReply: (reply, link) => {
        if (call.retry?.(reply, link)) (lane.again ??= { queue, calls: [] }).calls.push(call);
        else call.onReply(reply, link);
        this.answered(lane, call.key);
      },
      onError: (error) => {
        call.onError(error);
        // Not at once: while Redis is down, a long lane would fail by recursion.
        queueMicrotask(this.answered.bind(this, lane, call.key));
      },
    };
  }

  private answered(lane: Lane, key: string): void {
    if (--lane.unanswered > 0) return;
    if (lane.again) {
      this.waiting += lane.again.calls.length;
      lane.behind.unshift(lane.again);
      lane.again = undefined;
    }
    const run = lane.behind[0];
    if (!run) {
      this.lanes.delete(key);
      return;
    }
    const calls = run.calls.splice(0, run.queue.fit(run.calls));
    if (run.calls.length === 0) lane.behind.shift();
    this.waiting -= calls.length;
    lane.unanswered = calls.length;
    this.dispatcher.dispatch(
      run.queue.command,
      calls.map((call) => this.follow(lane, run.queue, call)),
    );
  }
}
