import { BreakwaterError } from "../errors";
import { show } from "../input/show";

/** The change was not queued, because too many wait for the database. */
export class BacklogFullError extends BreakwaterError {
  readonly code = "BACKLOG_FULL";

  constructor(cache: string, key: string) {
    super(
      `The write-behind backlog of cache ${cache} is full, so the change to key ${show(key)} was refused. ` +
        "Check that a process is flushing, or raise maxBacklog or maxBacklogBytes",
    );
  }
}

/** Redis could evict pending changes, so none are queued. */
export class UnsafeEvictionError extends BreakwaterError {
  readonly code = "UNSAFE_EVICTION";

  constructor(node: string, policy: string) {
    super(
      `Redis at ${node} has a memory limit and maxmemory-policy ${policy}, which could evict changes before ` +
        "they are flushed. Write-behind needs a volatile-* policy or noeviction",
    );
  }
}

/** The changes are still queued, and flushing goes on. */
export class DrainTimeoutError extends BreakwaterError {
  readonly code = "DRAIN_TIMEOUT";

  constructor(cache: string, timeout: number, pending: number, cause: unknown) {
    const hint = cause === undefined ? "Is a process with a flush running?" : "The last flush here failed";
    super(`Cache ${cache} has ${String(pending)} unflushed change(s) after ${String(timeout)} ms. ${hint}`, {
      cause,
    });
  }
}

/** A flush passed its `flushTimeout`. It may still commit. */
export class FlushTimeoutError extends BreakwaterError {
  readonly code = "FLUSH_TIMEOUT";

  constructor(cache: string, timeout: number) {
    super(`A flush of cache ${cache} passed its flushTimeout of ${String(timeout)} ms`);
  }
}

/** The key has an unflushed change from another schema or codec, so the database's row is out of date. */
export class PendingChangeUnreadableError extends BreakwaterError {
  readonly code = "PENDING_CHANGE_UNREADABLE";

  constructor(cache: string, key: string, schema: string, cause?: unknown) {
    super(
      `Key ${show(key)} of cache ${cache} has an unflushed change with schema ${show(schema)} that this ` +
        "process cannot read. It needs the codec that wrote it, or migrate",
      { cause },
    );
  }
}
