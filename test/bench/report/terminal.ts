import Table from "cli-table3";
import type { Result } from "../harness/judge";
import { grid, outcomeText, targetText } from "./format";

const LINES =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle";

export function resultText(result: Result): string {
  const lines = grid(result);
  const table = new Table({
    chars: Object.fromEntries(LINES.split(" ").map((line) => [line, ""])),
    style: { head: [], border: [], "padding-left": 2, "padding-right": 0 },
    colAligns: lines[0]!.map((_, at) => (at === 0 ? "left" : "right")),
  });
  table.push(...lines);
  const verdicts = result.verdicts.map(
    (verdict) =>
      `  => ${outcomeText(verdict)}${verdict.holds === undefined ? "" : `; ${targetText(verdict)}`}`,
  );
  return [`${result.title} [${result.id}]`, table.toString(), ...verdicts, ""].join("\n");
}

export function summaryText(results: Result[]): string {
  const judged = results.flatMap(({ id, verdicts }) =>
    verdicts.filter(({ holds }) => holds !== undefined).map(({ holds }) => ({ id, holds })),
  );
  if (judged.length === 0) return "";
  const short = judged.filter(({ holds }) => !holds).map(({ id }) => id);
  const names = short.length > 0 ? ` Short: ${[...new Set(short)].join(", ")}.` : "";
  return `${judged.length - short.length} of ${judged.length} targets hold.${names}`;
}
