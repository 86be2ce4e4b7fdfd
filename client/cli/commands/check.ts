import type { CommandDefinition } from "../command";
import { libraryState, readLibrary } from "../deploy/library";
import { missingScripts } from "../deploy/scripts";
import { addSurveyOptions, survey, type SurveyOptions } from "../deploy/survey";

export const check: CommandDefinition<SurveyOptions> = {
  name: "check",
  summary: "check that every primary and replica has every script; exits with 1 if not",
  examples: ["check --url redis://localhost:6379", "check --functions --json"],

  configure(command) {
    addSurveyOptions(command, "also check the Redis Functions library");
  },

  run(session, options) {
    const library = options.functions ? readLibrary() : undefined;
    return survey(session, options, async (redis) => ({
      missing: await missingScripts(redis),
      functions: library && (await libraryState(redis, library)),
    }));
  },
};
