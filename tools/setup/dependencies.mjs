import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run, say } from "./run.mjs";

function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {};
}

/** Compares the lock file with npm's own record of what it installed. Dates would not survive a checkout. */
export function dependenciesAreCurrent(root) {
  const installed = packagesIn(join(root, "node_modules", ".package-lock.json"));
  return Object.entries(packagesIn(join(root, "package-lock.json"))).every(
    ([path, { version, optional }]) =>
      path === "" || (path in installed ? installed[path].version === version : optional === true),
  );
}

export function ensureDependencies(root) {
  if (dependenciesAreCurrent(root)) return;
  say("node_modules is missing or older than package-lock.json: installing the npm dependencies.");
  if (!run(["npm", "ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: root })) {
    throw new Error("`npm ci` failed; its output is above.");
  }
}
