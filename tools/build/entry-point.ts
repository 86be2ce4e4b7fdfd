// The TypeScript that turns KEYS and ARGV into calls of a script's function. It makes no table or closure for a key,
// and converts each argument once.
import { DITTO } from "../../client/scripts/script";
import type { Argument } from "./argument";
import { usageOf } from "./contract";
import { isChannel, isPayload, MOST_KEYS } from "./manifest";
import type { Signature } from "./signature";

const quote = JSON.stringify;
const TABLES = "KEYS: LuaTable<number, any>, ARGV: LuaTable<number, any>";

/** `taken` holds the names of the script's declarations, which the entry point's own must not hide. */
export function entryPoint(signature: Signature, taken: Set<string>, seeds: boolean): string {
  const names = new Names(signature, taken);
  const body = signature.contract.batch ? batch(signature, names, seeds) : oneKey(signature, names, seeds);
  return `declare const KEYS: any, ARGV: any;\n${body}\nexport = ${names.free("main")}(KEYS, ARGV);\n`;
}

class Names {
  constructor(
    private readonly signature: Signature,
    private readonly taken: Set<string>,
  ) {}

  /** For the entry point's own variables. */
  free(word: string): string {
    const isArgument = this.signature.args.some(({ entry }) => entry.name === word);
    return isArgument || this.taken.has(word) ? this.free(`${word}_`) : word;
  }

  /** For an argument's variable. */
  of({ entry: { name } }: Argument): string {
    return this.taken.has(name) ? this.free(`${name}Given`) : name;
  }

  fail(message: string, code = "BADARG"): string {
    return `return { err: ${quote(`${code} ${this.signature.contract.name}: ${message}`)} };`;
  }

  /** Statements that check the text in a variable, and put in its place what it means. */
  read({ entry, reader }: Argument, variable: string): string {
    const refuse = this.fail(`${entry.name} must be ${entry.optional ? "empty or " : ""}${entry.rule}`);
    let check = "";
    if (reader) {
      check = `${variable} = ${reader.name?.text}(${variable}); if (${variable} === undefined) ${refuse}`;
    } else if (entry.encoding === "boolean") {
      check = `if (${variable} !== "0" && ${variable} !== "1") ${refuse} ${variable} = ${variable} === "1";`;
    } else if (entry.values) {
      check = `if (${entry.values.map((choice) => `${variable} !== ${quote(choice)}`).join(" && ")}) ${refuse}`;
    }
    return entry.optional
      ? `if (${variable} === "") ${variable} = undefined; else { ${check} }\n`
      : `${check}\n`;
  }
}

function batch({ args, functionName, contract }: Signature, names: Names, seeds: boolean): string {
  const [main, run, count, current, at, index, ok, thrown, start, stride] =
    "main run count current at index ok thrown start stride".split(" ").map((word) => names.free(word));
  const shared = args.filter(({ entry }) => entry.shared);
  const own = args.filter(({ entry }) => !entry.shared);
  const layout = `expected ${shared.length} shared argument(s), then ${own.length} for each key`;
  const slot = (place: number): string => (place === 0 ? `${at}` : `${at} + ${place}`);

  // In the short form, keys after the first bring only their payloads, and the stride from key to key is 0.
  const payloads = own.filter(({ entry }) => isPayload(entry));
  const shortens = own.length > payloads.length;
  const firstEnds = shared.length + own.length;
  const atOf = (key: string): string =>
    `(${key} - 1) * ${shortens ? stride : own.length} + ${shared.length + 1}`;
  const slotOf = (argument: Argument, place: number): string => {
    if (!shortens || !payloads.includes(argument)) return slot(place);
    const brief = `(${index} - 2) * ${payloads.length} + ${firstEnds + payloads.indexOf(argument) + 1}`;
    return `${stride} === 0 && ${index} > 1 ? ${brief} : ${slot(place)}`;
  };
  const shortLength = `${firstEnds + 1} + (${count} - 1) * ${payloads.length}`;
  const otherLayout = shortens
    ? `if (ARGV.length() !== ${shortLength} || ARGV.get(ARGV.length()) !== ${quote(DITTO)}) ${names.fail(layout)} ${stride} = 0;`
    : names.fail(layout);

  const sharedChecks = shared.map((argument, place) => {
    const { entry, keysBegin } = argument;
    const variable = names.of(argument);
    const stray = names.fail(`${entry.name} must be ${entry.rule}`);
    const denied = `this user may not publish to ${entry.name}: allow PUBLISH and the channel in its ACL`;
    return `let ${variable} = ARGV.get(${place + 1}); ${names.read(argument, variable)}
      ${keysBegin ? `const ${start} = ${keysBegin.name?.text}(${variable}); for (const ${index} of $range(1, ${count})) if (!beginsWith(KEYS.get(${index}), ${start})) ${stray}` : ""}
      ${isChannel(entry) ? `if (!mayPublishTo(${variable})) ${names.fail(denied, "NOPERM")}` : ""}`;
  });

  // Text that is passed as it came is only checked. Anything else is converted in place.
  const isText = ({ entry }: Argument): boolean =>
    ["text", "bytes"].includes(entry.encoding) || entry.type === "Version";
  const converts = (argument: Argument): boolean => !isText(argument) || (argument.custom ?? false);
  const checked = own.flatMap((argument, place) => {
    const [variable, text] = [names.of(argument), names.free(`${argument.entry.name}Text`)];
    const [read, its] = [names.read(argument, variable), slot(place)];
    if (!argument.reader && !argument.entry.values && !converts(argument)) return [];
    // Keys often have the same argument, such as a ttl, and then it is read once.
    return {
      declaration: `let ${variable}: any, ${text}: any;`,
      check: `if (ARGV.get(${its}) !== ${text}) { ${text} = ARGV.get(${its}); ${variable} = ${text}; ${read} }
        ${converts(argument) ? `ARGV.set(${its}, ${variable});` : ""}`,
    };
  });
  const fetched = own.map((argument, place) => {
    const variable = names.of(argument);
    const emptied = argument.entry.optional && !converts(argument);
    return `let ${variable} = ARGV.get(${slotOf(argument, place)}); ${emptied ? `if (${variable} === "") ${variable} = undefined;` : ""}`;
  });
  const variables = [...(shortens ? [stride] : []), ...shared.map((argument) => names.of(argument))];
  const passed = [`KEYS.get(${index})`, ...own.map((argument) => names.of(argument))];
  if (shared.length > 0) passed.push("settings");

  return `
let ${current} = 1;
/** Runs the keys from \`${current}\` on, and puts each one's reply in its place. */
function ${run}(${[TABLES, `${count}: number`, ...variables.map((variable) => `${variable}: any`)].join(", ")}) {
  const settings = { ${shared.map((argument) => `${argument.entry.name}: ${names.of(argument)}`).join(", ")} };
  ${seeds ? "seedFromClock();" : ""}
  for (const ${index} of $range(${current}, ${count})) {
    ${current} = ${index};
    const ${at} = ${atOf(`${index}`)};
    ${fetched.join("\n")}
    KEYS.set(${index}, ${functionName}(${passed.join(", ")}));
  }
}
function ${main}(${TABLES}) {
  const ${count} = KEYS.length();
  if (${count} < 1 || ${count} > ${MOST_KEYS}) ${names.fail(`expected 1 to ${MOST_KEYS} keys`)}
  ${shortens ? `let ${stride} = ${own.length};` : ""}
  if (ARGV.length() !== ${shared.length} + ${count} * ${own.length}) { ${otherLayout} }
  ${sharedChecks.join("\n")}
  ${checked.map(({ declaration }) => declaration).join("\n")}
  ${checked.length > 0 ? `// Nothing can be undone, so every key's arguments are checked before the first key runs.\nfor (const ${at} of $range(${shared.length + 1}, ${atOf(`${count}`)}, ${own.length})) { ${checked.map(({ check }) => check).join("\n")} }` : ""}
  while (${current} <= ${count}) {
    const [${ok}, ${thrown}] = pcall(${[run, "KEYS", "ARGV", count, ...variables].join(", ")});
    if (${ok}) break;
    KEYS.set(${current}, keyFailure(${quote(contract.name)}, ${thrown}));
    ${current}++;
  }
  return KEYS;
}`;
}

function oneKey({ args, functionName, contract }: Signature, names: Names, seeds: boolean): string {
  const [main, count, at, earlier, option, value] = "main count at earlier option value"
    .split(" ")
    .map((word) => names.free(word));
  const required = args.filter(({ entry }) => !entry.named);
  const options = args.filter(({ entry }) => entry.named);
  const failAbout = (before: string, after: string): string =>
    `return { err: ${quote(`BADARG ${contract.name}: ${before}`)} + string.sub(${option}, 1, 40) + ${quote(after)} };`;

  const reads = required.map((argument, place) => {
    const variable = names.of(argument);
    return `let ${variable} = ARGV.get(${place + 1}); ${names.read(argument, variable)}`;
  });
  const defaults = options.map(
    (argument) => `let ${names.of(argument)}: any = ${quote(argument.entry.default)};`,
  );
  const choices = options.map((argument) => {
    const { entry } = argument;
    const read = names.read({ ...argument, entry: { ...entry, optional: false } }, `${value}`);
    // An empty option is one that is left out, unless it takes any bytes.
    const given = entry.encoding === "bytes" ? "true" : `${value} !== ""`;
    return `if (${option} === ${quote(entry.name.toLowerCase())}) { if (${given}) { ${read} ${names.of(argument)} = ${value}; } } else `;
  });
  const readOptions = `for (const ${at} of $range(${required.length + 1}, ${count}, 2)) {
    const ${option} = string.lower(ARGV.get(${at}));
    let ${value} = ARGV.get(${at} + 1);
    ${choices.join("")} ${failAbout('there is no option "', `"; it has ${options.map(({ entry }) => entry.name).join(", ")}`)}
    ARGV.set(${at}, ${option});
    for (const ${earlier} of $range(${required.length + 1}, ${at} - 2, 2)) {
      if (ARGV.get(${earlier}) === ${option}) ${failAbout('the option "', '" is given twice')}
    }
  }`;
  const passed = ["KEYS.get(1)", ...required.map((argument) => names.of(argument))];
  const fields = options.map((argument) => `${argument.entry.name}: ${names.of(argument)}`);
  if (options.length > 0) passed.push(`{ ${fields.join(", ")} }`);
  const misfit = names.fail(`expected ${usageOf(contract)}`);
  const unpaired =
    options.length > 0 ? `${count} < ${required.length} || ${count} % 2 !== ${required.length % 2}` : "true";

  return `
function ${main}(${TABLES}) {
  const ${count} = ARGV.length();
  if (KEYS.length() !== 1) ${misfit}
  ${defaults.join("\n")}
  if (${count} !== ${required.length}) {
    if (${unpaired}) ${misfit}
    ${options.length > 0 ? readOptions : ""}
  }
  ${reads.join("")}
  ${seeds ? "seedFromClock();" : ""}
  return ${functionName}(${passed.join(", ")});
}`;
}
