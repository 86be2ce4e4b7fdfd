import { BreakwaterError } from "../errors";
import { show } from "../input/show";

/** No answer came within `loadTimeout`. From `writeThrough`, the database may still commit. */
export class LoadTimeoutError extends BreakwaterError {
  readonly code = "LOAD_TIMEOUT";

  constructor(cache: string, key: string, timeout: number, cause: string) {
    super(`Key ${show(key)} of cache ${cache} passed its loadTimeout of ${String(timeout)} ms: ${cause}`);
  }
}

/** A loader asked for the key that it is loading, and would have waited for itself. */
export class RecursiveLoadError extends BreakwaterError {
  readonly code = "RECURSIVE_LOAD";

  constructor(cache: string, key: string) {
    super(`The loader of key ${show(key)} in cache ${cache} reads its own key`);
  }
}

/** The database has the write, so do not repeat it. The cache does not, and will delete the entry. */
export class CommittedNotCachedError<V = unknown> extends BreakwaterError {
  readonly code = "COMMITTED_NOT_CACHED";

  constructor(
    /** What the writer returned. */
    readonly value: V,
    cause: unknown,
  ) {
    const reason = cause instanceof Error ? cause.message : show(cause);
    super(`The database committed the write, but the cache was not updated: ${reason}`, { cause });
  }
}

/** `close()` ended with deletes that never reached Redis, which may still hold the old values. */
export class DeletesUndeliveredError extends BreakwaterError {
  readonly code = "DELETES_UNDELIVERED";
  /** What else `close()` left undone, such as the deletes of other caches. */
  readonly others: readonly Error[] = [];

  constructor(
    readonly cache: string,
    readonly keys: string[],
    readonly tags: string[],
    /** The whole cache needs a `clear()`. */
    readonly everything: boolean,
  ) {
    const what = everything ? "a clear()" : `${String(keys.length + tags.length)} delete(s)`;
    super(`Closed with ${what} of cache ${cache} undelivered: Redis may still hold old values`);
  }
}
