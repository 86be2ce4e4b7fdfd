import { Option } from "commander";
import { keyText } from "../../input/key";
import { type Role, ROLES } from "../acl/permissions";
import { aclWord, quoted, ruleFor } from "../acl/rule";
import { collect, type CommandDefinition } from "../command";
import { EXIT } from "../errors";
import { table } from "../output";

interface Options {
  role: Role;
  functions?: boolean;
  stream?: string[];
  explain?: boolean;
}

export const acl: CommandDefinition<Options> = {
  name: "acl",
  summary: "print the least-privilege ACL SETUSER rule; it sets no password, and needs no Redis",
  examples: [
    "acl shop --prefix shop: | redis-cli",
    "acl on-call --role operator --explain",
    "acl invalidator --stream dbserver.public.users",
  ],

  configure(command) {
    command
      .argument("[user]", "the ACL user's name", "breakwater")
      .addOption(
        new Option("--role <role>", "app uses the library; operator also runs this command line")
          .choices(ROLES)
          .default("app"),
      )
      .option("--stream <key>", "also follow this change feed; may be repeated", collect)
      .option("--functions", "also call (app) or load (operator) the Redis Functions library")
      .option("--explain", "say what each command is needed for");
  },

  run(session, { role, functions, stream, explain }, [name = "breakwater"]) {
    const user = aclWord(keyText(name, "The user's name"), "The user's name");
    const { words, reasons } = ruleFor({ prefix: session.options.prefix, role, functions, streams: stream });
    const command = ["ACL", "SETUSER", user, ...words].map(quoted).join(" ");
    session.print({ ok: true, user, role, command, rules: words, reasons }, () =>
      explain ? `${command}\n\n${table(["COMMAND", "WHY"], Object.entries(reasons).sort())}` : command,
    );
    return Promise.resolve(EXIT.ok);
  },
};
