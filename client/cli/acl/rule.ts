import { invalid } from "../../input/invalid";
import { literal } from "../../scripts/scan";
import { FUNCTIONS, type Permissions, permissionsOf, type Role, STREAMS } from "./permissions";

export interface RuleOptions {
  prefix: string;
  role?: Role;
  functions?: boolean;
  /** The keys of the Redis Streams that change feeds are read from. */
  streams?: readonly string[];
}

export interface Rule {
  /** The arguments of `ACL SETUSER` after the user's name. */
  words: string[];
  reasons: Permissions;
}

/** Replaces a user's permissions and leaves its passwords, so that it can be applied again after an upgrade. */
export function ruleFor({ prefix, role = "app", functions = false, streams = [] }: RuleOptions): Rule {
  const ours = `${literal(aclWord(prefix, "--prefix"))}*`;
  const reasons = { ...permissionsOf(role), ...(functions ? FUNCTIONS[role] : {}) };
  const words = ["on", "resetkeys", "resetchannels", "nocommands", "clearselectors"];
  words.push(`~${ours}`, `&${ours}`, ...grants(reasons));
  if (streams.length === 0) return { words, reasons };
  // In a selector, so that the scripts' SET and DEL do not reach the streams.
  const keys = streams.map((stream) => `~${literal(aclWord(stream, "--stream"))}`);
  words.push(`(${[...keys, ...grants(STREAMS)].join(" ")})`);
  return { words, reasons: { ...reasons, ...STREAMS } };
}

function grants(permissions: Permissions): string[] {
  return Object.keys(permissions)
    .sort()
    .map((command) => `+${command}`);
}

export function aclWord(text: string, name: string): string {
  if (/[\s\p{Cc}]/u.test(text))
    throw invalid(name, "free of spaces and control characters, for an ACL", text);
  return text;
}

/** One argument, as redis-cli reads it from a line. */
export function quoted(word: string): string {
  return /^[^\s"'\\]+$/.test(word) ? word : `"${word.replace(/["\\]/g, "\\$&")}"`;
}
