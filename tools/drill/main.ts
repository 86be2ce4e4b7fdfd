import { setTimeout as sleep } from "node:timers/promises";
import { Argument, Command, Option } from "commander";
import { Grounds } from "./grounds";
import { conclusion, heading, introduction, results, verdictText } from "./report";
import { type Check, type Scenario, verdict } from "./scenario";
import { SCENARIOS } from "./scenarios";
import { unknownId } from "./scenarios/unknown-ids";
import { type Side, SIDES } from "./sides";

const PATIENCE_MS = 30_000;

const program = new Command("npm start --")
  .description("Shows what reaches the database with plain cache-aside, and with Breakwater.")
  .addArgument(new Argument("[drill...]", "play only these").choices(SCENARIOS.map(({ id }) => id)))
  .addOption(new Option("--judge <side>", "the side that must pass").choices(SIDES).default("Breakwater"))
  .parse();
const { judge } = program.opts<{ judge: Side }>();
const chosen = SCENARIOS.filter(({ id }) => program.args.length === 0 || program.args.includes(id));

const grounds = new Grounds();
let leaving = false;

function print(text: string): void {
  // Ctrl-C reaches the servers too, and their going is no failure of the drill.
  if (!leaving) console.log(text);
}

function leave(exitCode: number): void {
  if (leaving) return;
  leaving = true;
  void grounds.stop().finally(() => process.stdout.write("", () => process.exit(exitCode)));
}

async function playBothSides(scenario: Scenario): Promise<Check[]> {
  const outcomes = {
    "cache-aside": await grounds.play(scenario, "cache-aside"),
    Breakwater: await grounds.play(scenario, "Breakwater"),
  };
  print(results(scenario, outcomes));
  return verdict(scenario, outcomes[judge]);
}

async function patiently<Result>(work: Promise<Result>): Promise<Result> {
  const late = sleep(PATIENCE_MS).then(() =>
    Promise.reject(new Error(`No end after ${PATIENCE_MS / 1000} s`)),
  );
  return Promise.race([work, late]);
}

async function drill(): Promise<number> {
  print(introduction());
  await patiently(grounds.start(unknownId, SIDES));
  if (chosen.some(({ onCluster }) => onCluster)) void grounds.prepareCluster();
  const failed: string[] = [];
  for (const scenario of chosen) {
    print(heading(scenario));
    const checks = await patiently(playBothSides(scenario));
    print(verdictText(checks));
    if (checks.some(([, holds]) => !holds)) failed.push(scenario.id);
  }
  print(conclusion(judge, chosen.length, failed, process.uptime()));
  return failed.length > 0 ? 1 : 0;
}

process.on("SIGINT", () => leave(130)).on("SIGTERM", () => leave(143));
// A reader such as `head` has left.
process.stdout.on("error", () => leave(141));

drill().then(leave, async (error: unknown) => {
  // A child's death from Ctrl-C can be seen before our own signal.
  await sleep(100);
  if (!leaving)
    console.error(`The drill could not go on: ${error instanceof Error ? error.message : String(error)}`);
  leave(1);
});
