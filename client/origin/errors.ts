import { BreakwaterError } from "../errors";

/** A load was shed: the origin is at its limits, and its queue is full. */
export class OriginOverloadedError extends BreakwaterError {
  readonly code = "ORIGIN_OVERLOADED";

  constructor(
    /** The origin's name, or the cache's if it has no `origin`. */
    readonly origin: string,
    reason: string,
  ) {
    super(`The origin "${origin}" is overloaded: ${reason}`);
  }
}

/** The loader was not called, because the origin's breaker is open. `cause` is the failure that opened it. */
export class BreakerOpenError extends BreakwaterError {
  readonly code = "BREAKER_OPEN";

  constructor(
    readonly origin: string,
    cause: unknown,
  ) {
    super(`The origin "${origin}" keeps failing, so its breaker is open and the loader was not called`, {
      cause,
    });
  }
}
