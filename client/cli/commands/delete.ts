import { InvalidArgumentError } from "../../errors";
import { checkName, keyText } from "../../input/key";
import { collect, type CommandDefinition } from "../command";

interface Options {
  tag?: string[];
  all?: boolean;
  yes?: boolean;
  bloom?: string;
}

export const remove: CommandDefinition<Options> = {
  name: "delete",
  summary: "delete entries as the library does: loads under way, copies and memory tiers included",
  examples: [
    "delete users 42 43",
    "delete users 44 --bloom user-ids",
    "delete products --tag category:7",
    "delete users --all --yes",
    "delete balances -- -17",
  ],

  configure(command) {
    command
      .argument("<cache>", "the cache's name")
      .argument("[keys...]", "keys as the application gives them; they are never patterns")
      .option("--tag <tag>", "delete the entries that carry this tag; may be repeated", collect)
      .option("--all", "delete every entry of the cache; needs --yes")
      .option("--yes", "confirm --all")
      .option("--bloom <name>", "also add the keys to the cache's Bloom filter, for rows that are new");
  },

  async run(session, { tag: tags = [], all = false, yes = false, bloom }, [name, ...typed]) {
    const cache = checkName(name, "The cache's name");
    const keys = [...new Set(typed.map((key) => keyText(key, "A key")))];
    if (all === keys.length + tags.length > 0) {
      throw new InvalidArgumentError("Say what to delete: keys or --tag, or else --all");
    }
    if (all && !yes) {
      throw new InvalidArgumentError(
        `--all sends every read of ${cache} to the database; confirm with --yes`,
      );
    }
    if (bloom !== undefined && keys.length === 0) throw new InvalidArgumentError("--bloom needs keys to add");
    const filter = bloom === undefined ? undefined : checkName(bloom, "--bloom");
    const { deleteEntries } = await import("../delete/run.js");
    return deleteEntries(session, { cache, keys, tags, all, filter });
  },
};
