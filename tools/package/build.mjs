// Builds dist/: the JavaScript file for file, and declarations that hold only what the entry points reach.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const declarations = join(root, "dist", "declarations");

/** What the public types use, so that they compile whatever a user's `lib` and `types` are. */
const REFERENCES = [
  '/// <reference types="node" />',
  '/// <reference lib="es2022.error" />',
  '/// <reference lib="esnext.disposable" />',
].join("\n");

/** The entry exports `Cache` as a type only. Bundled as a class it would look like a value, which Node.js cannot import. */
const cacheAsInterface = {
  name: "cache-as-interface",
  renderChunk: (code) => code.replace(/declare class (Cache<.*\{)\s+#private;/, "interface $1"),
};

function compile() {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  // Checking is the job of `npm run typecheck`, and would triple the time of an install from git.
  const flags = ["--noCheck", "--declaration", "--declarationDir", declarations];
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json", ...flags], {
    cwd: root,
    stdio: "inherit",
  });
}

async function bundleDeclarations() {
  const entries = Object.values(manifest.exports).filter((entry) => entry.types);
  const bundle = await rollup({
    input: Object.fromEntries(
      entries.map((entry) => [
        basename(entry.types, ".d.ts"),
        join(declarations, entry.default.replace("./dist/", "").replace(/\.js$/, ".d.ts")),
      ]),
    ),
    plugins: [dts(), cacheAsInterface],
    external: [/^node:/],
    treeshake: { moduleSideEffects: false },
  });
  await bundle.write({
    dir: join(root, "dist", "types"),
    chunkFileNames: "shared-[hash].d.ts",
    minifyInternalExports: false,
    banner: REFERENCES,
  });
  await bundle.close();
}

rmSync(join(root, "dist"), { recursive: true, force: true });
compile();
await bundleDeclarations();
rmSync(declarations, { recursive: true });
chmodSync(join(root, manifest.bin.breakwater), 0o755);
