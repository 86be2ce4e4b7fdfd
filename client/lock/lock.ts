/// <reference lib="esnext.disposable" preserve="true" />
import type { Lease } from "./lease";

/** A held lock. Its members work when destructured. */
export interface Lock extends AsyncDisposable {
  /** Higher than that of every earlier holder of this key. Store it as `BIGINT`. */
  readonly fence: number;
  /** Aborts when the lease can no longer be trusted, or the instance closes. A clean release does not abort it. */
  readonly signal: AbortSignal;
  /** Renews the lease now, and rejects unless Redis confirms that the lock is still held. */
  readonly extend: () => Promise<void>;
  /** Resolves to `false` if the lock had been lost. It never rejects, and may be called again. */
  readonly release: () => Promise<boolean>;
}

export class HeldLock implements Lock {
  readonly fence: number;
  readonly extend: () => Promise<void>;
  readonly release: () => Promise<boolean>;
  readonly #lease: Lease;
  #signal: AbortSignal | undefined;

  constructor(lease: Lease) {
    this.#lease = lease;
    this.fence = lease.fence;
    this.extend = () => lease.extend();
    this.release = () => lease.release();
  }

  /** Made on first use: a controller costs more than the rest of a lock cycle. */
  get signal(): AbortSignal {
    return (this.#signal ??= signalOf(this.#lease));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.release();
  }
}

function signalOf(lease: Lease): AbortSignal {
  const controller = new AbortController();
  const { signal } = controller;
  if (lease.failure) controller.abort(lease.failure);
  lease.onFailure = (failure) => controller.abort(failure);
  // Code that resumes after a stall runs before any timer, so asking the signal must look at the clock.
  const aborted = (): boolean => {
    lease.check();
    return Reflect.get(AbortSignal.prototype, "aborted", signal);
  };
  const throwIfAborted = (): void => {
    if (aborted()) throw signal.reason;
  };
  return Object.defineProperties(signal, {
    aborted: { get: aborted },
    throwIfAborted: { value: throwIfAborted },
  });
}
