import { parseDuration } from "../../input/duration";
import { checkName } from "../../input/key";
import { amount, type CommandDefinition } from "../command";

interface Options {
  sample: string;
  maxScan: string;
  within?: string;
}

export const ttl: CommandDefinition<Options> = {
  name: "ttl",
  summary: "show when a cache's entries stop being fresh; exits with 1 if they pile up",
  examples: ["ttl users", "ttl users --within 5m", "ttl users --sample 200000 --json"],

  configure(command) {
    command
      .argument("<cache>", "the cache's name")
      .option("--sample <count>", "stop after this many entries", "20000")
      .option("--max-scan <count>", "stop after SCAN has passed about this many keys of any kind", "1000000")
      .option("--within <duration>", "the span of the histogram; by default it fits the entries");
  },

  async run(session, options, [name]) {
    const cache = checkName(name, "The cache's name");
    const limits = {
      entries: amount(options.sample, "--sample", 1_000_000),
      scanned: amount(options.maxScan, "--max-scan", 1_000_000_000),
    };
    const within = options.within === undefined ? undefined : parseDuration(options.within, "--within");
    const { printEnds } = await import("../ttl/run.js");
    return printEnds(session, cache, limits, within);
  },
};
