// Prepares a fresh clone. It runs before node_modules exists, so it is plain JavaScript on Node's own modules.
//
//   node tools/setup/index.mjs              npm dependencies and redis-server
//   node tools/setup/index.mjs --tests      what `npm test` needs
//   node tools/setup/index.mjs postgres     npm dependencies and the named programs
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ensureDependencies } from "./dependencies.mjs";
import { ensurePrograms } from "./install.mjs";
import { say } from "./run.mjs";

function wantedPrograms() {
  const { values, positionals } = parseArgs({
    options: { tests: { type: "boolean" } },
    allowPositionals: true,
  });
  if (!values.tests) return positionals.length > 0 ? positionals : ["redis"];
  return process.env.REDIS_IMAGE?.trim() ? positionals : ["redis", "openssl", ...positionals];
}

try {
  if (process.versions.node.localeCompare("20.19", "en", { numeric: true }) < 0) {
    throw new Error(`Breakwater needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  }
  if (process.platform === "win32") throw new Error("Redis does not run on Windows itself: use WSL.");
  ensurePrograms(...wantedPrograms());
  ensureDependencies(fileURLToPath(new URL("../..", import.meta.url)));
} catch (error) {
  say(error.message);
  process.exitCode = 1;
}
