import { parseDuration } from "../../input/duration";
import { invalid } from "../../input/invalid";
import type { CommandDefinition } from "../command";

export const top: CommandDefinition<{ once?: boolean; interval: string }> = {
  name: "top",
  summary: "watch every cache, and tell penetration, breakdown, avalanche and hot keys apart",
  examples: ["top", "top --once", "top --json --interval 10s >> fleet.jsonl"],

  configure(command) {
    command
      .option("--once", "look once; exits with 1 if a cache is not healthy")
      .option("--interval <duration>", "the time between two looks", "1s");
  },

  async run(session, options) {
    const interval = parseDuration(options.interval, "--interval");
    if (interval < 100 || interval > 3_600_000)
      throw invalid("--interval", "from 100ms to 1h", options.interval);
    const { runTop } = await import("../top/run.js");
    return runTop(session, options.once ? undefined : interval);
  },
};
