import type { Attempt } from "./attempt";

/** One listener for each signal: Node.js warns of a leak when more than ten waits share a shutdown signal. */
export class Aborts {
  private readonly watched = new Map<AbortSignal, { attempts: Set<Attempt>; listener: () => void }>();

  add(signal: AbortSignal, attempt: Attempt): void {
    const known = this.watched.get(signal);
    if (known) {
      known.attempts.add(attempt);
      return;
    }
    const attempts = new Set([attempt]);
    const listener = (): void => {
      for (const each of attempts) each.abandon(signal.reason);
    };
    this.watched.set(signal, { attempts, listener });
    signal.addEventListener("abort", listener);
  }

  remove(signal: AbortSignal, attempt: Attempt): void {
    const known = this.watched.get(signal);
    if (!known?.attempts.delete(attempt) || known.attempts.size > 0) return;
    this.watched.delete(signal);
    signal.removeEventListener("abort", known.listener);
  }
}
