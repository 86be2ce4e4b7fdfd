const watched = new WeakMap<AbortSignal, { waits: Set<(reason: unknown) => void>; listener: () => void }>();

/**
 * Calls `abort` when the signal aborts, until the result is called. A signal gets one listener however many
 * calls share it: Node.js warns of a leak past ten.
 */
export function onAbort(signal: AbortSignal, abort: (reason: unknown) => void): () => void {
  let known = watched.get(signal);
  if (!known) {
    const waits = new Set<(reason: unknown) => void>();
    const listener = (): void => {
      for (const each of waits) each(signal.reason);
    };
    watched.set(signal, (known = { waits, listener }));
    signal.addEventListener("abort", listener);
  }
  const { waits, listener } = known;
  waits.add(abort);
  return () => {
    if (!waits.delete(abort) || waits.size > 0) return;
    watched.delete(signal);
    signal.removeEventListener("abort", listener);
  };
}
