import { checkName } from "../../input/key";
import { collect, type CommandDefinition } from "../command";
import type { DoctorOptions } from "../doctor/run";

export const doctor: CommandDefinition<DoctorOptions> = {
  name: "doctor",
  summary: "check Redis's set-up and health, with a fix for each finding; exits with 1 on a problem",
  examples: ["doctor", "doctor --user shop --prefix shop:", "doctor --strict --json"],

  configure(command) {
    command
      .option("--user <name>", "the application's ACL user; by default the one in the address")
      .option(
        "--cache <name>",
        "a cache that uses write-behind, in place of a scan; may be repeated",
        collect,
      )
      .option("--strict", "also exit with 1 on a warning or a skipped check");
  },

  async run(session, options) {
    for (const name of options.cache ?? []) checkName(name, "--cache");
    const { printFindings } = await import("../doctor/run.js");
    return printFindings(session, options);
  },
};
