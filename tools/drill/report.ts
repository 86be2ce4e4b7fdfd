import { inspect, styleText } from "node:util";
import { PROCESSES, REQUESTS } from "./application";
import { CONNECTIONS, QUERY_MS } from "./database";
import type { Check, Outcome, Scenario } from "./scenario";
import { type Side, SIDES } from "./sides";

const WIDTH = 79;
const LABEL = 14;
const NUMBER = 8;
const BAR = 7;
const CHART_BAR = 23;

const COLOURS = { "cache-aside": "yellow", Breakwater: "cyan" } as const;

type Outcomes = Record<Side, Outcome>;

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

const whole = (value: number): string => Math.round(value).toLocaleString("en");

function duration(ms: number): string {
  return ms >= 999.5 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

/** A number and its bar, in eighths of a column. Anything above zero shows. */
function cell(side: Side, text: string, share: number, width: number): string {
  const eighths = share > 0 ? Math.max(1, Math.round(Math.min(1, share) * width * 8)) : 0;
  const bar = "█".repeat(Math.floor(eighths / 8)) + " ▏▎▍▌▋▊▉".charAt(eighths % 8).trim();
  return `${text.padStart(NUMBER)} ${bar && paint(COLOURS[side], bar)}${" ".repeat(width - bar.length)}`;
}

const line = (label: string, cells: string[]): string =>
  `${`  ${label}`.padEnd(LABEL)}${cells.join("")}`.trimEnd();

export function introduction(): string {
  return [
    paint("bold", "The Breakwater drill"),
    "",
    `${PROCESSES} processes send ${whole(REQUESTS)} requests through a real Redis to embedded PostgreSQL:`,
    "first with plain cache-aside (GET, query, SET), then with Breakwater.",
    `The database is given ${CONNECTIONS} connections, and ${QUERY_MS} ms for each query.`,
    "",
    "  queries, at once   counted at the database: in all, and running or queued",
    "  p99, wrong         counted at the callers: their wait, and false answers",
    "",
  ].join("\n");
}

/** The title, and on the right the options that Breakwater was given. */
export function heading({ title, settings }: Scenario): string {
  const options = settings ? inspect(settings, { breakLength: Infinity }).slice(2, -2) : "";
  const shown = title.length + options.length < WIDTH - 1 ? options : options.replace(/: \{.*\}/, "");
  return paint("bold", title) + (shown && paint("dim", shown.padStart(WIDTH - title.length)));
}

function table(outcomes: Outcomes): string[] {
  const longest = Math.max(...SIDES.map((side) => outcomes[side].p99));
  const columns = ["queries", "at once", "p99", "wrong"].map((name) =>
    name.padStart(NUMBER).padEnd(NUMBER + 1 + BAR),
  );
  const rows = SIDES.map((side) => {
    const { queries, peak, p99, wrong } = outcomes[side];
    const count = (value: number): string => cell(side, whole(value), value / REQUESTS, BAR);
    return line(side, [
      count(queries),
      count(peak),
      cell(side, duration(p99), p99 / longest, BAR),
      count(wrong),
    ]);
  });
  return [paint("dim", line("", columns)), ...rows];
}

function chart({ chart }: Scenario, outcomes: Outcomes): string[] {
  if (!chart) return [];
  const most = Math.max(...SIDES.flatMap((side) => outcomes[side].chart ?? []));
  const columns = SIDES.map((side) => `${" ".repeat(NUMBER + 1)}${side.padEnd(CHART_BAR)}`);
  const rows = chart.labels.map((label, at) => {
    const cells = SIDES.map((side) => {
      const value = outcomes[side].chart?.[at] ?? 0;
      return cell(side, whole(value) + chart.unit, value / most, CHART_BAR);
    });
    return line(label, cells);
  });
  return [paint("dim", line(chart.heading, columns)), ...rows];
}

function remarks(outcomes: Outcomes): string[] {
  const remark = (what: string, pick: (outcome: Outcome) => number | undefined, unit = ""): string[] => {
    if (pick(outcomes.Breakwater) === undefined) return [];
    const values = SIDES.map((side) => `${whole(pick(outcomes[side]) ?? 0)}${unit} with ${side}`);
    return [`  ${what}: ${values.join(", ")}`];
  };
  return [
    ...remark("Callers who waited it out", ({ waited }) => waited),
    ...remark(
      "Hit rate afterwards",
      ({ hitRate }) => (hitRate === undefined ? undefined : hitRate * 100),
      "%",
    ),
  ];
}

export function results(scenario: Scenario, outcomes: Outcomes): string {
  return [...table(outcomes), ...chart(scenario, outcomes), ...remarks(outcomes)].join("\n");
}

export function verdictText(checks: Check[]): string {
  const failed = checks.filter(([, holds]) => !holds);
  if (failed.length === 0)
    return `  ${paint("green", "PASS")} ${checks.map(([claim]) => claim).join(", ")}\n`;
  return failed.map(([claim]) => `  ${paint("red", "FAIL")} expected ${claim}\n`).join("");
}

export function conclusion(side: Side, played: number, failed: string[], seconds: number): string {
  const score = `${side} passed ${played - failed.length} of ${played} drills in ${whole(seconds)} s.`;
  if (failed.length === 0) return paint("green", score);
  return `${paint("red", score)}\nTo repeat what failed: npm start -- ${failed.join(" ")}`;
}
