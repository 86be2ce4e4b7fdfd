import { BreakwaterError } from "../errors";

/** Some shards lost a rebuild's state before it ended. No known key is refused; run it again. */
export class RebuildInterruptedError extends BreakwaterError {
  readonly code = "REBUILD_INTERRUPTED";

  constructor(filter: string, lost: number, shards: number) {
    super(
      `The rebuild of the filter "${filter}" did not reach ${String(lost)} of its ${String(shards)} shards: ` +
        "Redis lost them meanwhile, or a rebuild with another size took over. Run it again",
    );
  }
}

/** `close()` came before Redis took some adds. Other processes may refuse those keys until the next rebuild. */
export class AddsUndeliveredError extends BreakwaterError {
  readonly code = "ADDS_UNDELIVERED";

  constructor(
    readonly filter: string,
    options?: ErrorOptions,
  ) {
    super(
      `Closed before some adds reached the filter "${filter}". Rebuild it, or it may refuse those keys`,
      options,
    );
  }
}
