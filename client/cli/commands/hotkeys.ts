import { MOST_RANKED } from "../../../lua-src/fleet/terms";
import { checkName } from "../../input/key";
import { amount, type CommandDefinition } from "../command";

export const hotkeys: CommandDefinition<{ limit: string }> = {
  name: "hotkeys",
  summary: "list the most-read keys of all processes, with estimated rates; exits with 1 if there are none",
  examples: ["hotkeys", "hotkeys users --limit 50", "hotkeys --json"],

  configure(command) {
    command
      .argument("[cache]", "only this cache")
      .option("-n, --limit <count>", `the number of keys, up to ${MOST_RANKED}`, "20");
  },

  async run(session, options, [name]) {
    const cache = name === undefined ? undefined : checkName(name, "The cache's name");
    const limit = amount(options.limit, "--limit", MOST_RANKED);
    const { printHotKeys } = await import("../top/hot-keys.js");
    return printHotKeys(session, cache, limit);
  },
};
