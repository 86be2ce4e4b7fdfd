import { readFileSync } from "node:fs";
import path from "node:path";

export const ROOT = path.join(__dirname, "../../..");

/** Real modules of lua-src/, named so that `compiled` puts them beside its own group. */
export function sourcesOf(group: string, files: string[]) {
  const text = (file: string) => readFileSync(path.join(ROOT, "lua-src", group, file), "utf8");
  return Object.fromEntries(files.map((file) => [`../${group}/${path.parse(file).name}`, text(file)]));
}
