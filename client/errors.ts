/** The parent of every error that Breakwater raises. `code` is stable; the message is for people. */
export abstract class BreakwaterError extends Error {
  abstract readonly code: string;

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
  }
}

/** A key, name, option or script argument that cannot be used. Nothing was written. */
export class InvalidArgumentError extends BreakwaterError {
  readonly code = "INVALID_ARGUMENT";
}

/** A value that would not come back from the cache as it went in. */
export class UnsupportedValueError extends BreakwaterError {
  readonly code = "UNSUPPORTED_VALUE";

  constructor(
    /** Where in the value, such as `value.orders[2].total`. */
    readonly path: string,
    reason: string,
    options?: ErrorOptions,
  ) {
    super(`Cannot cache ${path}: ${reason}`, options);
  }
}

/** Redis is unreachable or did not answer in time. A write that fails this way may have landed. */
export class RedisUnavailableError extends BreakwaterError {
  readonly code = "REDIS_UNAVAILABLE";
}

/** Redis answered with an error, such as out of memory or no permission. */
export class RedisRefusedError extends BreakwaterError {
  readonly code = "REDIS_REFUSED";
}

/** The instance was closed before the call, or before the call could end. */
export class ClosedError extends BreakwaterError {
  readonly code = "CLOSED";

  constructor() {
    super("This Breakwater instance is closed");
  }
}
