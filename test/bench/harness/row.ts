import type { Address } from "../../../tools/servers/address";

/** What a contender's process is told when it starts. */
export interface Context {
  readonly address: Address;
  /** Goes before this contender's keys. Short, since a key's length counts. */
  readonly prefix: string;
  /** Which of the contender's processes this is. */
  readonly index: number;
  /** The URL of PostgreSQL, in a row that starts one. */
  readonly database?: string;
}

export interface Turn {
  readonly ms: number;
  /** Wall-clock time at which all of a contender's processes begin. */
  readonly startAt: number;
}

/** One process's account of one round. */
export interface Sample {
  operations: number;
  ms: number;
  /** Milliseconds, of a sample of the calls. */
  latencies: number[];
  /** Microseconds of CPU that the process took, on all its threads. The harness adds it if it is absent. */
  cpu?: number;
  /** Raw observations for the row's `figures`. The processes' lists are joined. */
  notes?: Record<string, number[]>;
}

export interface Work {
  /** Before each round of `ms`, off the clock. */
  prepare?(ms: number): Promise<unknown>;
  run(turn: Turn): Promise<Sample>;
  /** After each round, off the clock. Throws if the work was not really done. */
  verify?(): Promise<unknown>;
}

/** Sets a contender up, in a process of its own. */
export type Contender = (context: Context) => Promise<Work>;

/** `rate` (a second), `p50` and `p99` (ms), `nodeCpu` and `redisCpu` (µs an operation), and the row's own. */
export type Figures = Record<string, number>;

export interface Target {
  /** Default: the row's `headline`. */
  figure?: string;
  /** The peers whose best sets the bar. Default: all. With "nobody" the bar is the plain number. */
  against?: RegExp | "nobody";
  atLeast?: number;
  atMost?: number;
}

export interface Row {
  readonly id: string;
  readonly title: string;
  /** Names that begin with "Breakwater" are ours; the first of them is the one that is judged. */
  readonly contenders: Record<string, Contender>;
  readonly targets?: Target[];
  /** The figure by which contenders are compared. Default `rate`; for any other, less is better. */
  readonly headline?: string;
  /** Adds figures from a round's joined sample, and throws if it shows a wrong result. */
  readonly figures?: (sample: Sample) => Figures;
  /** Figures that are added up over the rounds, since a median would hide a rare event. */
  readonly totals?: string[];
  /** Starts what the contenders need besides Redis, and says where they find both. */
  readonly surround?: (
    address: Address,
  ) => Promise<Pick<Context, "address" | "database"> & { stop(): Promise<unknown> }>;
  /** Runs on a cluster of this many nodes, three of them primaries. */
  readonly clusterNodes?: number;
  /** More arguments for a single server. All contenders share it. */
  readonly serverArgs?: string[];
  /** Processes of each contender. Default 1. */
  readonly processes?: number;
  /** The contenders start other programs to do the work, so their own CPU time says nothing. */
  readonly runsPrograms?: boolean;
  /** Empties Redis before each round. */
  readonly flush?: boolean;
  /** Makes rounds this many times as long. */
  readonly stretch?: number;
  readonly maxRounds?: number;
}

export const isOurs = (name: string): boolean => name.startsWith("Breakwater");
