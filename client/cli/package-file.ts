import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Reads a file of this package, whose root is one level further up from dist/ than from the source. */
export function readPackageFile(path: string): string {
  let root = __dirname;
  while (!existsSync(join(root, "package.json")) && root !== dirname(root)) root = dirname(root);
  return readFileSync(join(root, path), "utf8");
}
