import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { CommandDefinition } from "../command";
import { type Library, libraryState, type LibraryState, readLibrary } from "../deploy/library";
import { scripts } from "../deploy/scripts";
import { addSurveyOptions, survey, type SurveyOptions } from "../deploy/survey";

const POLL_MS = 50;

export const load: CommandDefinition<SurveyOptions> = {
  name: "load",
  summary: "load the scripts into every primary and replica; safe to repeat",
  examples: [
    "load --url redis://localhost:6379",
    "load --url rediss://deploy:secret@cache.internal:6380 --ca ca.pem",
    "load --url redis+sentinel://host1,host2,host3/mymaster --functions",
  ],

  configure(command) {
    addSurveyOptions(command, "also load them as a Redis Functions library, for FCALL (Redis 7)");
  },

  run(session, options) {
    const library = options.functions ? readLibrary() : undefined;
    return survey(session, options, async (redis, node) => {
      // The script cache is not replicated, so replicas are loaded too.
      const digests = await Promise.all(scripts.map(({ source }) => redis.script("LOAD", source)));
      const missing = scripts.filter(({ sha1 }, index) => digests[index] !== sha1).map(({ name }) => name);
      if (!library) return { missing };
      // Functions are replicated, and a replica refuses to load them itself.
      if (node.role === "primary") await redis.call("FUNCTION", "LOAD", "REPLACE", library.code);
      return { missing, functions: await awaitLibrary(redis, library, session.timeoutMs) };
    });
  },
};

async function awaitLibrary(redis: Redis, library: Library, timeoutMs: number): Promise<LibraryState> {
  for (let waited = 0; ; waited += POLL_MS) {
    const state = await libraryState(redis, library);
    if (state === "current" || waited >= timeoutMs) return state;
    await sleep(POLL_MS);
  }
}
