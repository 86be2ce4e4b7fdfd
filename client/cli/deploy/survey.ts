import type { Command } from "commander";
import type { Redis } from "ioredis";
import { label, type Node } from "../connection/endpoint";
import { EXIT, type ExitCode, messageOf } from "../errors";
import { complain, count, table } from "../output";
import type { Session } from "../session";
import type { LibraryState } from "./library";
import { scripts } from "./scripts";

export interface SurveyOptions {
  functions?: boolean;
  skipFailedReplicas?: boolean;
}

/** What one server holds of the bundle. */
export interface Holdings {
  /** Names of scripts. */
  missing: string[];
  functions?: LibraryState;
}

type Row = { node: string; role: Node["role"] } & (Holdings | { error: string; skipped: boolean });

export function addSurveyOptions(command: Command, functionsHelp: string): void {
  command
    .option("--functions", functionsHelp)
    .option("--skip-failed-replicas", "only warn about a replica that is down or refuses");
}

/** Visits every primary and then every replica, whatever befalls the others, and reports on them all. */
export async function survey(
  session: Session,
  options: SurveyOptions,
  visit: (redis: Redis, node: Node) => Promise<Holdings>,
): Promise<ExitCode> {
  const { topology, nodes } = await session.deployment();
  const rowOf = async (node: Node): Promise<Row> => {
    const outcome = await session
      .on(node, (redis) => visit(redis, node))
      .catch((error: unknown) => {
        const expendable = topology !== "single" && node.role === "replica" && options.skipFailedReplicas;
        return { error: messageOf(error), skipped: node.optional ?? expendable ?? false };
      });
    return { node: label(node.endpoint), role: node.role, ...outcome };
  };
  const rows: Row[] = [];
  for (const role of ["primary", "replica"]) {
    rows.push(...(await Promise.all(nodes.filter((node) => node.role === role).map(rowOf))));
  }

  const exitCode = verdict(rows);
  const data = { ok: exitCode === EXIT.ok, topology, scripts: scripts.length, nodes: rows };
  session.print(data, () => {
    const head = ["NODE", "ROLE", "SCRIPTS", ...(options.functions ? ["FUNCTIONS"] : [])];
    const lines = rows.map((row) => [row.node, row.role, ...cells(row)].slice(0, head.length));
    return [table(head, lines), ...summary(rows, options)].join("\n");
  });
  for (const row of rows) if ("error" in row) complain(`${row.skipped ? "skipped: " : ""}${row.error}`);
  return exitCode;
}

function isComplete({ missing, functions = "current" }: Holdings): boolean {
  return missing.length === 0 && functions === "current";
}

function verdict(rows: Row[]): ExitCode {
  if (rows.some((row) => "error" in row && !row.skipped)) return EXIT.redis;
  return rows.every((row) => "error" in row || isComplete(row)) ? EXIT.ok : EXIT.negative;
}

function cells(row: Row): string[] {
  if ("error" in row) return [row.skipped ? "skipped" : "failed", ""];
  return [`${scripts.length - row.missing.length}/${scripts.length}`, row.functions ?? ""];
}

function summary(rows: Row[], { functions }: SurveyOptions): string[] {
  const answered = rows.filter((row) => "missing" in row);
  const missing = [...new Set(answered.flatMap((row) => row.missing))];
  const ready = answered.filter(isComplete).length;
  return [
    "",
    ...(missing.length > 0
      ? [`Missing: ${missing.length === scripts.length ? "every script" : missing.join(", ")}`]
      : []),
    `${ready} of ${count(rows.length, "node")} ready.`,
    ...(ready < answered.length ? [`Run \`breakwater load${functions ? " --functions" : ""}\`.`] : []),
  ];
}
