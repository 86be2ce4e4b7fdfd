import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, relative } from "node:path";
import { format, resolveConfig } from "prettier";
import { serverProgram } from "../../../tools/servers";
import { ROOT } from "../harness/build";
import type { Result } from "../harness/judge";
import type { Row } from "../harness/row";
import { TABLE, WIDE } from "../rows";
import { CPU_ROWS } from "../rows/script-cpu";
import { SERVICE_ROWS } from "../rows/service";
import { chart } from "./chart";
import { contendersTables, cpuTable, targetsTable, wideTable } from "./markdown";

const FORMAT = 1;
const PEERS = [
  "redis",
  "ioredis",
  "cache-manager",
  "bentocache",
  "async-cache-dedupe",
  "redis-semaphore",
  "redlock",
];

const WIDE_INTRODUCTION = `Each row stands beside the fastest plain code, or plain command, that does the nearest thing. That code keeps none of
Breakwater's promises, so it is a floor and not a rival. Unless a row says otherwise it has 256 callers and 10,000 rows of
200 B. Rates of batches count keys. An advantage above 1x means that Breakwater does better.`;

type Saved = Result & { setting: string };

function setting(): string {
  const model = cpus()[0]
    ?.model.trim()
    .replace(/^unknown$/, "");
  const redis = /v=(\S+)/.exec(execFileSync(serverProgram, ["--version"], { encoding: "utf8" }))?.[1];
  const peers = PEERS.map((name) => {
    const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules", name, "package.json"), "utf8"));
    return `${name} ${version}`;
  });
  const machine = `${availableParallelism()} cores (${model || process.arch}), ${process.platform}`;
  return `Measured on ${machine}, Node.js ${process.versions.node} and Redis ${redis}, with ${peers.join(", ")}.`;
}

function earlier(file: string): Saved[] {
  if (!existsSync(file)) return [];
  const saved = JSON.parse(readFileSync(file, "utf8")) as { format: number; results: Saved[] };
  if (saved.format !== FORMAT)
    throw new Error(`${file} has format ${saved.format}. Remove it and run all rows.`);
  return saved.results;
}

function between(page: string, name: string, content: string): string {
  const [start, end] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
  const [from, to] = [page.indexOf(start), page.indexOf(end)];
  if (from < 0 || to < from) throw new Error(`performance.md lacks ${start} and then ${end}`);
  return `${page.slice(0, from)}${start}\n\n${content}\n\n${page.slice(to)}`;
}

/** Merges results with those saved in `docs`, and draws the tables and the chart anew. Resolves to the files. */
export async function publish(results: Result[], docs: string): Promise<string[]> {
  const now = setting();
  const all = [
    ...results.map((result) => ({ ...result, setting: now })),
    ...earlier(join(docs, "performance/results.json")),
  ];
  const of = (rows: Row[]): Saved[] => rows.flatMap(({ id }) => all.find((result) => result.id === id) ?? []);
  const [wide, cpu] = [of(WIDE), of(CPU_ROWS)];
  const table = of(TABLE).filter((result) => !cpu.includes(result));
  const service = table.filter(({ id }) => SERVICE_ROWS.some((row) => row.id === id));
  const headline = table.filter((result) => !service.includes(result));
  const measuredOn = (shown: Saved[]): string[] => [...new Set(shown.map((result) => result.setting))];
  const picture = "![Against the best peer](performance/targets.svg)";

  let page = readFileSync(join(docs, "performance.md"), "utf8");
  page = between(page, "targets", [picture, targetsTable(headline), ...measuredOn(table)].join("\n\n"));
  page = between(page, "service", contendersTables(service));
  page = between(page, "cpu", cpuTable(cpu));
  const tables = [
    "# Benchmark results",
    "`npm run bench -- --write`, with and without `--wide`, makes this page. [Performance](../performance.md) has the method.",
    ...measuredOn([...table, ...cpu, ...wide]),
    "## Every contender",
    contendersTables(headline),
    "## Other features",
    WIDE_INTRODUCTION,
    wideTable(wide),
  ];
  const style = await resolveConfig(join(ROOT, "package.json"));
  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toPrecision(5)) : value;
  const json = JSON.stringify({ format: FORMAT, results: [...table, ...cpu, ...wide] }, rounded);
  const files = new Map([["performance/targets.svg", chart("Against the best peer", headline)]]);
  files.set("performance/results.md", await format(tables.join("\n\n"), { ...style, parser: "markdown" }));
  files.set("performance.md", await format(page, { ...style, parser: "markdown" }));
  files.set("performance/results.json", await format(json, { ...style, parser: "json" }));

  mkdirSync(join(docs, "performance"), { recursive: true });
  for (const [file, content] of files) writeFileSync(join(docs, file), content);
  return [...files.keys()].map((file) => relative(ROOT, join(docs, file)));
}
