import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Whatever `source` has ready, up to `size` items at a time. It reads ahead while a batch is handled, so a
 * busy source gives full batches and a lone message waits for nothing.
 */
export async function* batchesOf<Item>(
  source: AsyncIterable<Item> | Iterable<Item>,
  size: number,
  stopping: AbortSignal,
): AsyncGenerator<Item[]> {
  const iterator =
    Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  const ready: Item[] = [];
  const state: { reading: boolean; end?: { error: unknown } | "done" } = { reading: false };
  let wake = (): void => undefined;
  const onStop = (): void => wake();

  const readAhead = async (): Promise<void> => {
    state.reading = true;
    try {
      while (ready.length < size && !state.end && !stopping.aborted) {
        const next = await iterator.next();
        if (next.done) state.end = "done";
        else ready.push(next.value);
        wake();
      }
    } catch (error) {
      state.end = { error };
      wake();
    }
    state.reading = false;
  };

  stopping.addEventListener("abort", onStop);
  try {
    for (;;) {
      const batch = ready.splice(0);
      if (!state.reading) void readAhead();
      if (batch.length > 0) yield batch;
      else if (stopping.aborted || state.end === "done") return;
      else if (state.end) throw state.end.error;
      else await new Promise<void>((resolve) => (wake = resolve));
      await nextTurn();
    }
  } finally {
    stopping.removeEventListener("abort", onStop);
    // Not awaited: a generator that waits for its next message does not return until that comes.
    if (!state.end)
      Promise.resolve()
        .then(() => iterator.return?.())
        .catch(() => undefined);
  }
}
