import { type ArgumentEntry, type Contract, MOST_KEYS } from "./manifest";

/** The command that calls a script, as a caller would type it. */
export function usageOf({ keys, args }: Contract): string {
  const names = (shared: boolean): string =>
    args.flatMap((arg) => (arg.shared === shared ? arg.name : [])).join(" ");
  const own = names(false);
  return ["EVALSHA sha1 numkeys", `${keys[0]?.name}...`, names(true), own && `(${own})...`]
    .filter(Boolean)
    .join(" ");
}

/** The comment that opens a script's Lua file. */
export function contractComment(contract: Contract): string {
  const describe = (arg: ArgumentEntry): string =>
    `  ${arg.name}: ${arg.optional ? "empty or " : ""}${arg.rule}. ${arg.doc}`;
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  return [
    `${contract.name}, generated from lua-src/${contract.file.replace(/\.lua$/, ".ts")}`,
    "",
    ...contract.doc.split("\n"),
    "",
    usageOf(contract),
    "",
    ...section(
      `KEYS, 1 to ${MOST_KEYS}:`,
      contract.keys.map(({ name, doc }) => `  ${name}${doc && `: ${doc}`}`),
    ),
    ...section("ARGV, once:", contract.args.filter((arg) => arg.shared).map(describe)),
    ...section("ARGV, for each key:", contract.args.filter((arg) => !arg.shared).map(describe)),
    ...section(
      "Reply, an array with an error or one of these for each key:",
      contract.replies.map((reply) => `  ${reply}`),
    ),
    ...(contract.repliesDoc === "" ? [] : contract.repliesDoc.split("\n")),
  ]
    .map((line) => `-- ${line}`.trimEnd())
    .join("\n");
}
