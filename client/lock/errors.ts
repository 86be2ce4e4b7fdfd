import { BreakwaterError } from "../errors";
import { show } from "../input/show";
import { MOST_WAITERS } from "../../lua-src/lock/pace";

/** Others held the lock for the whole of `wait`. */
export class LockTimeoutError extends BreakwaterError {
  readonly code = "LOCK_TIMEOUT";

  constructor(
    readonly key: string,
    wait: number,
  ) {
    super(`Lock ${show(key)} did not come free within ${wait} ms`);
  }
}

/** The lease can no longer be trusted: somebody else may hold the lock, or may have held it. */
export class LockLostError extends BreakwaterError {
  readonly code = "LOCK_LOST";

  constructor(
    readonly key: string,
    readonly fence: number,
    reason: string,
    options?: ErrorOptions,
  ) {
    super(`Lock ${show(key)} is no longer held: ${reason}`, options);
  }
}

export class LockQueueFullError extends BreakwaterError {
  readonly code = "LOCK_QUEUE_FULL";

  constructor(readonly key: string) {
    super(`Lock ${show(key)} already has ${MOST_WAITERS} waiters`);
  }
}

/** The lock's Redis key holds something else. It is left alone, since it may be a newer version's lock. */
export class LockUnreadableError extends BreakwaterError {
  readonly code = "LOCK_UNREADABLE";

  constructor(
    readonly key: string,
    redisKey: string,
  ) {
    super(`Redis key ${show(redisKey)} holds something that this version cannot read as a lock`);
  }
}
