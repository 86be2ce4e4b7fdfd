import type { RedisServer } from "../servers";
import { type Application, REQUESTS } from "./application";
import type { Database } from "./database";
import type { Settings } from "./sides";
import type { Answer } from "./worker";

/** What a scenario plays on. Its cache is open and empty, and it cannot tell which side that is. */
export interface Stage {
  readonly app: Application;
  readonly database: Database;
  /** The one Redis, or the cluster's primaries. */
  readonly servers: RedisServer[];
  /** The cache's name, which all its keys hold. */
  readonly name: string;
}

export interface Outcome {
  queries: number;
  peak: number;
  p99: number;
  /** Answers that differ from the database's row. */
  wrong: number;
  /** Requests that ended with a value or "not found". */
  answered: number;
  /** Why the others did not. */
  errors: string[];
  /** Callers who got no answer until a slow query or a frozen Redis was let go. */
  waited?: number;
  /** The share of reads that reached no database, once the trouble was over. */
  hitRate?: number;
  /** One number for each label of the scenario's chart. */
  chart?: number[];
}

export type Check = [claim: string, holds: boolean];

export interface Scenario {
  readonly id: string;
  readonly title: string;
  readonly settings?: Settings;
  readonly onCluster?: boolean;
  readonly chart?: { heading: string; labels: string[]; unit: string };
  play(stage: Stage): Promise<Outcome>;
  /** Beside these, no request may fail or get a wrong answer. */
  checks(outcome: Outcome): Check[];
}

export function verdict(scenario: Scenario, outcome: Outcome): Check[] {
  const { errors, wrong } = outcome;
  return [
    ...scenario.checks(outcome),
    ["no wrong answer", wrong === 0],
    ...[...new Set(errors)].slice(0, 3).map((error): Check => [`no error, but got ${error}`, false]),
  ];
}

/** Counts what the database sees during `action`, and holds the answers against the rows as they then are. */
export async function observe({ database }: Stage, action: () => Promise<Answer[]>): Promise<Outcome> {
  database.resetCounts();
  const answers = await action();
  const { queries, peak } = database;
  const names = await database.names();
  const answered = answers.filter(({ error }) => error === undefined);
  const waits = answers.map(({ askedAt, answeredAt }) => answeredAt - askedAt).sort((a, b) => a - b);
  return {
    queries,
    peak,
    p99: waits[Math.ceil(waits.length * 0.99) - 1] ?? 0,
    wrong: answered.filter(({ id, name }) => name !== (names.get(id) ?? null)).length,
    answered: answered.length,
    errors: answers.flatMap(({ error }) => error ?? []),
  };
}

export const HOT = 42;

export const repeated = (id: number, count = REQUESTS): number[] => Array<number>(count).fill(id);

export const DISTINCT = Array.from({ length: REQUESTS }, (_, at) => at + 1);
