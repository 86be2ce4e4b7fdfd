import type { Argument } from "./argument";
import { MOST_KEYS } from "./manifest";
import type { Signature } from "./signature";

const quote = JSON.stringify;

/**
 * The TypeScript that turns KEYS and ARGV into calls of a script's function.
 * It runs for every key, so it makes no table or closure per key and converts each argument once, in place.
 * `taken` holds the names of the script's declarations, which its own names must not hide.
 */
export function entryPoint(signature: Signature, taken: Set<string>, seeds: boolean): string {
  const { name } = signature.contract;
  const free = (word: string): string => (taken.has(word) ? free(`${word}_`) : word);
  const [main, count, settings, raw, value, at, index, replies, ok, reply] =
    "main count settings raw value at index replies ok reply".split(" ").map(free);
  const shared = signature.args.filter(({ entry }) => entry.shared);
  const own = signature.args.filter(({ entry }) => !entry.shared);
  const fail = (message: string, code = "BADARG"): string =>
    `return { err: ${quote(`${code} ${name}: ${message}`)} };`;

  /** Statements that check the text at `slot`, and hand what it means to `store` unless that is the text itself. */
  function check({ entry, reader }: Argument, slot: string, store: (result: string) => string): string {
    const refuse = fail(`${entry.name} must be ${entry.optional ? "empty or " : ""}${entry.rule}`);
    let present = "";
    if (reader) {
      present = `${value} = ${reader.name?.text}(${raw}); if (${value} === undefined) ${refuse} ${store(`${value}`)}`;
    } else if (entry.encoding === "boolean") {
      present = `if (${raw} !== "0" && ${raw} !== "1") ${refuse} ${store(`${raw} === "1"`)}`;
    } else if (entry.values) {
      present = `if (${entry.values.map((choice) => `${raw} !== ${quote(choice)}`).join(" && ")}) ${refuse}`;
    }
    if (entry.type === "Channel") {
      present += `if (!mayPublishTo(${raw})) ${fail(`this user may not publish to ${entry.name}: allow PUBLISH and the channel in its ACL`, "NOPERM")}`;
    }
    if (entry.optional)
      present = `if (${raw} === "") { ${store("undefined")} } ${present && `else { ${present} }`}`;
    return present && `${raw} = ARGV.get(${slot}); ${present}\n`;
  }

  const sharedChecks = shared.map((argument, place) => {
    const field = `${settings}.${argument.entry.name}`;
    return check(argument, `${place + 1}`, (result) => `${field} = ${result};`);
  });
  const slots = own.map((_, place) => `${at} + ${place + 1}`);
  const remembered: string[] = [];
  const ownChecks = own
    .map((argument, place) => {
      const slot = `${slots[place]}`;
      if (!argument.reader) return check(argument, slot, (result) => `ARGV.set(${slot}, ${result});`);
      // Keys often have the same argument, such as a ttl, and then it is read once.
      const [text, meaning] = ["Text", "Value"].map((end) => free(argument.entry.name + end));
      remembered.push(`let ${text}: any, ${meaning}: any;`);
      const read = check(argument, slot, (result) => `${meaning} = ${result};`);
      return `if (ARGV.get(${slot}) !== ${text}) { ${read} ${text} = ${raw}; } ARGV.set(${slot}, ${meaning});\n`;
    })
    .join("");
  const passed = [`KEYS.get(${index})`, ...slots.map((slot) => `ARGV.get(${slot})`)];
  if (signature.takesSettings) passed.push(`${settings}`);
  const start = shared.length > 0 ? `${shared.length} + ` : "";
  const layout = `expected ${shared.length} shared argument(s), then ${own.length} for each key`;

  return `
declare const KEYS: LuaTable<number, string>;
declare const ARGV: LuaTable<number, unknown>;
function ${main}() {
  const ${count} = KEYS.length();
  if (${count} < 1 || ${count} > ${MOST_KEYS}) ${fail(`expected 1 to ${MOST_KEYS} keys`)}
  if (ARGV.length() !== ${own.length > 0 ? `${start}${count} * ${own.length}` : shared.length}) ${fail(layout)}
  ${sharedChecks.join("") + ownChecks === "" ? "" : `let ${raw}: any, ${value}: any;`}
  ${signature.takesSettings ? `const ${settings}: any = { ${shared.map(({ entry }, place) => `${entry.name}: ARGV.get(${place + 1})`).join(", ")} };` : ""}
  ${sharedChecks.join("")}
  ${remembered.join("")}
  ${ownChecks && `// Nothing can be undone, so every key's arguments are checked before the first key runs.\nfor (const ${at} of $range(${shared.length}, ${start}(${count} - 1) * ${own.length}, ${own.length})) { ${ownChecks} }`}
  ${seeds ? "seedFromClock();" : ""}
  const ${replies} = new LuaTable<number, unknown>();
  for (const ${index} of $range(1, ${count})) {
    ${own.length > 0 ? `const ${at} = ${start}(${index} - 1) * ${own.length};` : ""}
    const [${ok}, ${reply}] = pcall(${signature.functionName} as (this: void, ...args: unknown[]) => unknown, ${passed.join(", ")});
    if (${ok}) ${replies}.set(${index}, ${reply});
    else ${replies}.set(${index}, keyFailure(${quote(name)}, ${reply}));
  }
  return ${replies};
}
export = ${main}();
`;
}
