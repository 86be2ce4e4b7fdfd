/** One call of a loader, which may serve one key or a batch. */
export interface OriginTask {
  /** Names what is loaded, cache included, so that the breaker counts a key that keeps failing once. */
  readonly key?: string | undefined;
  /** Calls the loader and settles with it. It never throws; a rejection counts against the origin. */
  start(): Promise<unknown>;
  /** Called in place of `start`, when the task is shed or the breaker is open. */
  refuse(error: Error): void;
}

export interface Ticket {
  /** The task timed out. If it is queued it never starts; if it runs, it keeps its permit for a while. */
  abandon(): void;
}

export type BreakerState = "closed" | "open" | "half-open";

/** The state of an origin in this process. */
export interface OriginStats {
  /** Loaders that hold a permit. */
  running: number;
  /** Loads that wait for their first permit. */
  queued: number;
  /** Loads refused so far because the queue was full. */
  shed: number;
  breaker: BreakerState;
}

/** The way to an origin. `start` or `refuse` may run before `enter` returns. */
export interface OriginGate {
  enter(task: OriginTask): Ticket;
  stats(): OriginStats;
}
