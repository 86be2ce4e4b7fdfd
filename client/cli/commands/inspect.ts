import { InvalidArgumentError } from "../../errors";
import { checkName, keyText } from "../../input/key";
import type { CommandDefinition } from "../command";

interface Options {
  lock?: string;
  full?: boolean;
}

export const inspect: CommandDefinition<Options> = {
  name: "inspect",
  summary: "show an entry or a lock without changing it; exits with 1 if there is none",
  examples: ["inspect users 42", "inspect users 42 --json | jq -r .payload", "inspect --lock invoice:42"],

  configure(command) {
    command
      .argument("[cache]", "the cache's name")
      .argument("[key]", "the key as the application gives it, without any prefix")
      .option("--lock <key>", "show this lock's holder and queue instead")
      .option("--full", "do not shorten a long value or queue");
  },

  async run(session, { lock, full = false }, [cache, key]) {
    if (lock === undefined ? key === undefined : cache !== undefined) {
      throw new InvalidArgumentError("inspect takes either a cache and a key, or --lock and a key");
    }
    const { printEntry, printLock } = await import("../inspect/run.js");
    if (lock !== undefined) return printLock(session, keyText(lock, "--lock"), full);
    return printEntry(session, checkName(cache, "The cache's name"), keyText(key, "The key"), full);
  },
};
