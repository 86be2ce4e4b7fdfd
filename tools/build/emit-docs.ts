import { acceptedBy, usageOf } from "./contract";
import { type ArgumentEntry, type Manifest, MOST_KEYS, type ScriptEntry } from "./manifest";
import { typeText } from "./replies";

const INTRODUCTION = `# Script reference

<!-- Generated from lua-src/ by \`npm run build:lua\`. Do not edit. -->

[The protocol](protocol.md) says how these are used together. \`dist-lua/manifest.json\` holds this page as data, with
each script's SHA-1.

The \`simple\` scripts take one key, then their arguments, then any options as a name and a value. An option's name may be in
any case. A bad call fails with \`BADARG\`, and writes nothing.

The others are batch scripts. They take 1 to ${MOST_KEYS.toLocaleString("en-US")} keys, then the shared arguments, then each key's own. An optional
argument is left out by sending the empty string. There is also a [short form](protocol.md#calling-a-script).
All arguments are checked before any key runs. A bad one fails the whole
command with \`BADARG\`, and a channel that the user may not publish to fails it with \`NOPERM\` (Redis 7 and later).
Otherwise the reply is an array with one element for each key. A key that fails has an error in its place, and the others stand.

\`dist-lua/functions.lua\` holds the same scripts as a Redis Functions library. Call them with \`FCALL\` and the
\`function\` name from the manifest. The names carry the bundle's hash, so two releases can be loaded side by side.
When Redis is out of memory, \`EVALSHA\` fails only the keys that need more, whereas \`FCALL\` refuses the whole call unless
the function has the flag \`no-writes\` or \`allow-oom\`.
`;

/** docs/scripts.md */
export function referencePage(manifest: Manifest): string {
  const scripts = manifest.scripts.toSorted((a, b) => Number(a.batch) - Number(b.batch));
  const summaries = scripts.map(({ name, doc }) => [
    `[\`${name}\`](#${name.replace(".", "").toLowerCase()})`,
    /^.*?\.(?=\s|$)/s.exec(doc)?.[0] ?? doc,
  ]);
  return [INTRODUCTION, table(["Script", "Purpose"], summaries), ...scripts.map(section)].join("\n");
}

function section(script: ScriptEntry): string {
  const code = (words: string[]): string => words.map((word) => `\`${word}\``).join(", ") || "none";
  const row = (arg: ArgumentEntry): string[] => [
    `\`${arg.name}\``,
    arg.named ? "as an option" : arg.shared ? "once" : script.batch ? "for each key" : "always",
    acceptedBy(arg),
    arg.doc,
  ];
  const keys = script.keys.map(({ name, doc }) => [
    `\`${name}\``,
    "as a key",
    "the name of a Redis key",
    doc,
  ]);
  return `## ${script.name}

${script.doc}

\`\`\`text
${usageOf(script)}
\`\`\`

${table(["Name", "Sent", "Accepts", "Meaning"], [...keys, ...[...script.args, ...script.options].map(row)])}
${script.batch ? "Each key's" : "The"} reply is one of:

${script.replies.map((reply) => `- \`${typeText([reply], "bytes")}\`\n`).join("")}${script.repliesDoc && `\n${script.repliesDoc}\n`}
Commands: ${code(script.commands)}. Function flags: ${code(script.flags)}. Source: [${script.file}](../dist-lua/${script.file}).
`;
}

function table(head: string[], rows: string[][]): string {
  const cell = (text: string): string => text.replaceAll("|", "\\|").replaceAll("\n", " ");
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |\n`).join("");
}
