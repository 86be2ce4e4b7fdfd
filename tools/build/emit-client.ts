import { type ArgumentEntry, type BuiltScript, isChannel, isPayload, type ScriptEntry } from "./manifest";
import { typeText } from "./replies";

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
  const usual = (arg: ArgumentEntry): string =>
    arg.default === undefined ? "" : ` By default ${quote(arg.default)}.`;
  const fields = [...shared, ...entry.options].map(
    (arg) =>
      `      /** ${arg.doc || `Must be ${arg.rule}.`}${usual(arg)} */\n      ${arg.name}${arg.optional ? "?" : ""}: ${typeOf(arg)};\n`,
  );
  const doc = [
    entry.doc,
    ...[...entry.keys, ...own].filter((arg) => arg.doc !== "").map((arg) => `@param ${arg.name} ${arg.doc}`),
    ...(entry.repliesDoc === "" ? [] : [`@returns ${entry.repliesDoc}`]),
  ].flatMap((text) => text.split("\n"));
  const [reply, exact] = [typeText(entry.replies), typeText(entry.replies, "string | Buffer")];
  const repliesKeys = entry.replies.some(({ items }) => items?.[0]?.oneOf[0]?.type === "key");
  return `  /**
${doc.map((line) => `   * ${line}`.trimEnd()).join("\n")}
   */
  ${entry.name.slice(entry.name.indexOf(".") + 1)}: {
    name: ${quote(entry.name)},
    sha1: ${quote(entry.sha1)},
    readOnly: ${entry.readOnly},
    args: ${names(own)},
    payloads: ${quote(own.flatMap((arg, place) => (isPayload(arg) ? place : [])))},
    settings: ${names(shared)},
    channels: ${names(shared.filter(isChannel))},${entry.batch ? "" : `\n    options: ${names(entry.options)},`}${repliesKeys ? "\n    repliesKeys: true," : ""}
    source: ${quote(lua)},
  } as Script<
    [${ownTypes.join(", ")}],
    ${fields.length > 0 ? `{\n${fields.join("")}    }` : "void"},
    ${reply === exact ? reply : `${reply},\n    ${exact}`}
  >,
`;
}

function typeOf(arg: ArgumentEntry): string {
  const plain = arg.type === "Version" ? "string | number | bigint" : TYPES[arg.encoding];
  return (
    (arg.values?.map((value) => quote(value)).join(" | ") ?? plain) + (arg.optional ? " | undefined" : "")
  );
}
