import path from "node:path";
import { parseArgs } from "node:util";
import { build } from "./build";

const { check } = parseArgs({ options: { check: { type: "boolean", default: false } } }).values;
const { problems, failed, changed } = build(path.join(__dirname, "../.."), check ? "check" : "write");

for (const problem of problems) console.error(problem);
if (failed.length > 0) console.error(`Not built, and left as they were: ${failed.join(", ")}`);

if (changed.length === 0) console.log("No generated file needs to change.");
else if (check) console.error(`Out of date; run \`npm run build:lua\`:\n  ${changed.join("\n  ")}`);
else console.log(`Updated ${changed.length} generated file(s).`);

process.exitCode = problems.length > 0 || (check && changed.length > 0) ? 1 : 0;
