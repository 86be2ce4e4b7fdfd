import type { OriginGate, OriginStats } from "../origin/gate";
import type { Space } from "./space";

/** Counts since the instance was made, for this process. */
export class Counters {
  /** Keys asked for, by any kind of read. */
  reads = 0;
  memoryHits = 0;
  /** Fresh answers from Redis, without a wait. */
  redisHits = 0;
  /** The hits, of either tier, that were a cached "not found". */
  notFoundHits = 0;
  /** Reads that found nothing to answer with, and loaded, waited or gave `undefined`. */
  misses = 0;
  /** The misses that waited for another caller's load. */
  waits = 0;
  /** Keys turned away by `validKey`. */
  invalidKeys = 0;
  /** Keys turned away by the Bloom filter. */
  filterRefusals = 0;
  staleServed = 0;
  fallbacks = 0;
  /** Reads that rejected. */
  errors = 0;
  /** Times that a key needed a load and this process took it on, however many callers shared it. */
  missedKeys = 0;
  /** Keys given to loaders, refreshes included. */
  loads = 0;
  /** The loads that found no row. */
  notFoundLoads = 0;
  /** The loads made without a lease, because Redis could not be used. */
  unprotectedLoads = 0;
  /** The loads that failed or timed out. */
  loadFailures = 0;
  /** The loads made in the background. */
  refreshes = 0;
  refreshFailures = 0;
  /** Loader calls that have ended, and the milliseconds that they took. A batch is one call. */
  loaderCalls = 0;
  loaderMs = 0;
  /** Writes and deletes of every kind. */
  changes = 0;
}

export interface CacheStats extends Readonly<Counters> {
  /** 1 while no load is repeated. It rises when Redis cannot be used or loaders return old versions. */
  readonly loadsPerMissedKey: number;
  /** Deletes that have not reached Redis yet. */
  readonly pendingDeletes: number;
  readonly memoryEntries: number;
  readonly origin: OriginStats;
}

/** A cache's write-behind changes that the database does not have yet, in the whole fleet. */
export interface Backlog {
  readonly pending: number;
  readonly setAside: number;
  readonly oldestMs: number;
}

/** Picks some reads to stand for all. Each read lowers `countdown`, and the one that reaches 0 calls `draw`. */
export interface ReadSampler {
  countdown: number;
  /** Restarts the countdown, and returns the number of reads that this one stands for. */
  draw(): number;
  /** Names a drawn read's key. A refused key is never named. */
  note(id: string, weight: number): void;
}

export function statsOf({ counters, changes, memories }: Space, gate: OriginGate): CacheStats {
  return Object.assign({}, counters, {
    loadsPerMissedKey: counters.loads / Math.max(counters.missedKeys, 1),
    pendingDeletes: changes.undelivered.size,
    memoryEntries: memories.reduce((sum, memory) => sum + memory.size, 0),
    origin: gate.stats(),
  });
}
