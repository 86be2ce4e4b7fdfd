// Builds the JavaScript of dist/: one file for each entry point, beside the few that they share.
import { readdirSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../..", import.meta.url));

const ENTRIES = [
  "client/index",
  "client/feeds/index",
  "client/otel/index",
  "client/embedded/index",
  "client/nestjs/index",
  "client/scripts/index",
  "client/cli/main",
];
/** Their classes and state must be the same objects for every entry point. */
const SHARED = ["client/core/errors", "client/core/time", "client/contracts"];
/** Each group of scripts is a file, so that its Lua is read only when its feature is first used. */
const SCRIPTS = readdirSync(join(root, "client/scripts/generated")).map(
  (file) => `client/scripts/generated/${file.replace(/\.ts$/, "")}`,
);

const slashed = (path) => path.replaceAll(sep, "/");

/**
 * A feature is still evaluated only when it is first used. It is not a file of its own, because Jest empties its
 * registry between tests, and a file required after that would get a second copy of every error class.
 */
async function bundle(name) {
  const keepApart = {
    name: "keep-apart",
    setup: (plugin) =>
      plugin.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
        const target = slashed(relative(root, resolve(resolveDir, path)));
        const apart = ["client/index", ...SHARED, ...SCRIPTS].find(
          (each) => each === target || each === `${target}/index`,
        );
        if (!apart || kind === "entry-point") return undefined;
        return { path: `./${slashed(relative(dirname(name), apart))}.js`, external: true };
      }),
  };
  await build({
    absWorkingDir: root,
    entryPoints: [`${name}.ts`],
    outfile: `dist/${name}.js`,
    bundle: true,
    packages: "external",
    platform: "node",
    target: "node20.19",
    // esbuild exports through getters, which would be two more calls at each reading of the clock.
    footer: SHARED.includes(name) ? { js: "module.exports = { ...module.exports };" } : {},
    plugins: [keepApart],
    logLevel: "warning",
  });
}

await Promise.all([...ENTRIES, ...SHARED, ...SCRIPTS].map(bundle));
