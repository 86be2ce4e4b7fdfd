import type { ArgumentEntry, BuiltScript, ScriptEntry } from "./manifest";

const NOTICE = "// Generated from lua-src/ by `npm run build:lua`. Do not edit.\n";
const TYPES = {
  text: "string",
  bytes: "string | Buffer",
  integer: "number",
  number: "number",
  boolean: "boolean",
};
const quote = JSON.stringify;

/** The modules of client/scripts/generated/, by file name. */
export function clientModules(scripts: BuiltScript[]): Map<string, string> {
  const groups = [...new Set(scripts.map(({ entry }) => groupOf(entry)))];
  const modules = new Map<string, string>();
  for (const group of groups) {
    const members = scripts.filter(({ entry }) => groupOf(entry) === group).map(member);
    const text = `${NOTICE}import type { Script } from "../script";\n\nexport const ${group} = {\n${members.join("\n")}};\n`;
    modules.set(`${fileOf(group)}.ts`, text);
  }
  const imports = groups.map((group) => `import { ${group} } from "./${fileOf(group)}";\n`).join("");
  return modules.set("index.ts", `${NOTICE}${imports}\nexport const bundle = { ${groups.join(", ")} };\n`);
}

function groupOf(entry: ScriptEntry): string {
  return entry.name.slice(0, entry.name.indexOf("."));
}

function fileOf(group: string): string {
  return group.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

function member({ entry, lua }: BuiltScript): string {
  const shared = entry.args.filter((arg) => arg.shared);
  const own = entry.args.filter((arg) => !arg.shared);
  const names = (args: ArgumentEntry[]): string => `[${args.map((arg) => quote(arg.name)).join(", ")}]`;
  const ownTypes = own.map((arg, index) => {
    const omissible = own.slice(index).every((later) => later.optional);
    return `${arg.name}${omissible ? "?" : ""}: ${typeOf(arg)}`;
  });
  const fields = shared.map(
    (arg) =>
      `      /** ${arg.doc || `Must be ${arg.rule}.`} */\n      ${arg.name}${arg.optional ? "?" : ""}: ${typeOf(arg)};\n`,
  );
  const doc = [
    entry.doc,
    ...[...entry.keys, ...own].filter((arg) => arg.doc !== "").map((arg) => `@param ${arg.name} ${arg.doc}`),
    ...(entry.repliesDoc === "" ? [] : [`@returns ${entry.repliesDoc}`]),
  ].flatMap((text) => text.split("\n"));
  return `  /**
${doc.map((line) => `   * ${line}`.trimEnd()).join("\n")}
   */
  ${entry.name.slice(entry.name.indexOf(".") + 1)}: {
    name: ${quote(entry.name)},
    sha1: ${quote(entry.sha1)},
    readOnly: ${entry.readOnly},
    args: ${names(own)},
    settings: ${names(shared)},
    channels: ${names(shared.filter((arg) => arg.type === "Channel"))},
    source: ${quote(lua)},
  } as Script<
    [${ownTypes.join(", ")}],
    ${shared.length > 0 ? `{\n${fields.join("")}    }` : "void"},
    ${entry.replies.join(" | ")}
  >,
`;
}

function typeOf(arg: ArgumentEntry): string {
  const plain = arg.type === "Version" ? "string | number | bigint" : TYPES[arg.encoding];
  return (
    (arg.values?.map((value) => quote(value)).join(" | ") ?? plain) + (arg.optional ? " | undefined" : "")
  );
}
