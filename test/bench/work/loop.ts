import { setImmediate as nextTurn } from "node:timers/promises";
import type { Sample, Work } from "../harness/row";

export interface Loop<Answer> {
  /** How many call at once. Each makes its next call when the last is answered. */
  callers: number;
  /** `n` counts the calls of all callers and rounds. */
  call(n: number): Promise<Answer>;
  /** Asked of every answer. */
  isRight(answer: Answer, n: number): boolean;
  /** Operations in one call. Default 1. */
  weight?: number;
  /** Each caller waits for a callback of its own after this many calls, as if a new request came in. */
  callsPerTick?: number;
}

/** Reading the clock costs as much as a memory hit, so about this many calls of a round are timed. */
const TIMED_CALLS = 4000;

/** Keeps the callers busy for a round. */
export function loop<Answer>(spec: Loop<Answer>): Work & { readonly calls: number } {
  const { callers, call, isRight, weight = 1, callsPerTick = Infinity } = spec;
  let next = 0;
  let stride = 1;

  async function run({ ms }: { ms: number }): Promise<Sample> {
    const latencies: number[] = [];
    const first = next;
    const began = performance.now();
    let over = false;

    async function caller(): Promise<void> {
      for (let sinceTick = 0; !over;) {
        if (++sinceTick >= callsPerTick) sinceTick = await nextTurn(0);
        const n = next++;
        const sent = (n - first) % stride === 0 ? performance.now() : 0;
        const answer = await call(n);
        if (sent !== 0) {
          const now = performance.now();
          latencies.push(now - sent);
          if (now - began >= ms) over = true;
        }
        if (!isRight(answer, n)) throw new Error(`Call ${n} got ${JSON.stringify(answer)?.slice(0, 200)}`);
      }
    }

    await Promise.all(Array.from({ length: callers }, caller));
    // Odd, so that the timed calls do not always fall on the same place in a batch.
    stride = Math.floor((next - first) / TIMED_CALLS) | 1;
    return { operations: (next - first) * weight, ms: performance.now() - began, latencies };
  }

  return {
    run,
    get calls() {
      return next;
    },
  };
}

/** One call a round, for work that uses up what `prepare` made. */
export function once(operations: number, call: () => Promise<unknown>): Work["run"] {
  return async () => {
    const began = performance.now();
    await call();
    const ms = performance.now() - began;
    return { operations, ms, latencies: [ms] };
  };
}

export const range = (length: number, from = 0): number[] => Array.from({ length }, (_, at) => from + at);

/** Calls `each` for 0 to `count` - 1, a few at a time. */
export async function forEach(count: number, each: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  await Promise.all(
    range(50).map(async () => {
      while (next < count) await each(next++);
    }),
  );
}
