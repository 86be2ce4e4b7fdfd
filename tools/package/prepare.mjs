// npm runs this before it packs or publishes, for an install from git or from a folder, and after an install in a clone.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureDependencies } from "../setup/dependencies.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { npm_command: command, npm_config_local_prefix: project = root } = process.env;
const hasCompiler = existsSync(join(root, "node_modules", "typescript"));

// A clone runs from its source. A plain `npm install` still builds: that is how pnpm and Yarn prepare a git dependency.
const settingUpClone =
  relative(root, project) === "" && (command === "ci" || (command === "install" && !hasCompiler));

if (!settingUpClone) {
  if (!hasCompiler) ensureDependencies(root);
  await import("./build.mjs");
}
