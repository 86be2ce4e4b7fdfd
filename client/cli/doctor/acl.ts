import type { Redis } from "ioredis";
import { permissionsOf } from "../acl/permissions";
import { quoted } from "../acl/rule";
import { isReplyError } from "../connection/explain";
import { ifAllowed } from "../connection/replies";
import { notAllowed, ok, problem, type Verdict } from "./finding";

const MOST_ARGUMENTS = 8;

/** Asks Redis itself, so that categories, selectors and patterns count exactly as they will. */
export async function checkAcl(redis: Redis, user: string, prefix: string): Promise<Verdict> {
  const fix = `apply \`breakwater acl ${quoted(user)} --prefix ${quoted(prefix)}\` on every node: users are not replicated`;
  const commands = Object.keys(permissionsOf("app")).sort();
  // No real key begins like this, so only a rule that covers the whole prefix passes.
  const probe = `${prefix}doctor`;
  let answers: (string | undefined)[];
  try {
    answers = await Promise.all(commands.map((command) => dryRun(redis, user, command, probe)));
  } catch (error) {
    if (!isReplyError(error) || !/^ERR User .* not found/s.test(error.message)) throw error;
    return problem(`there is no user ${user}`, fix);
  }
  if (answers.includes(undefined)) return notAllowed("ACL DRYRUN");
  const gaps = new Set(
    commands.flatMap((command, at) => {
      const answer = answers[at] ?? "";
      if (answer === "OK") return [];
      if (answer.endsWith(" key")) return `~${prefix}*`;
      return answer.endsWith(" channel") ? `&${prefix}*` : `+${command}`;
    }),
  );
  if (gaps.size === 0) return ok(`the user ${user} may do all that an application needs`);
  return problem(`as an application, the user ${user} lacks ${[...gaps].join(" ")}`, fix);
}

/** A dry run runs nothing, but wants as many arguments as the command takes. */
async function dryRun(
  redis: Redis,
  user: string,
  command: string,
  probe: string,
): Promise<string | undefined> {
  for (const args: string[] = []; ; args.push(probe)) {
    try {
      return (await ifAllowed(redis.call("ACL", "DRYRUN", user, ...command.split("|"), ...args))) as string;
    } catch (error) {
      const tooFew = isReplyError(error) && error.message.includes("wrong number of arguments");
      if (!tooFew || args.length === MOST_ARGUMENTS) throw error;
    }
  }
}
