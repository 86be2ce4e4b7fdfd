import type { BuiltScript, Manifest } from "./manifest";

/**
 * The bundle as one Redis Functions library. Each callback holds its script whole: so nothing runs while the
 * library loads, when Redis has no `string` or `math`, and no state outlives a call.
 */
export function functionsLibrary(manifest: Manifest, scripts: BuiltScript[]): string {
  const functions = manifest.scripts.map(
    (script, index) => `redis.register_function{
function_name = "${script.function}",
flags = {${script.flags.map((flag) => `"${flag}"`).join(", ")}},
callback = function(KEYS, ARGV)
${scripts[index]?.lua}
end}
`,
  );
  const header = `#!lua name=${manifest.library.name}
-- Generated from lua-src/. Call these with FCALL and the keys and arguments of EVALSHA.
`;
  return [header, ...functions].join("\n");
}
