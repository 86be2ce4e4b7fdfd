import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { build } from "../../../tools/build/build";
import { describeScripts } from "../../support";
import { scriptCaller } from "../../support/script-caller";
import { fixture } from "../../tools/build/fixture";
import { ROOT } from "./sources";
import { entryAt, HOUR } from "./support";

/** Another release: the same protocol, built from source in which every entry script differs. */
const next = fixture({});

beforeAll(() => {
  fs.cpSync(path.join(ROOT, "lua-src/entry"), path.join(next.root, "lua-src/entry"), { recursive: true });
  for (const file of fs.readdirSync(path.join(next.root, "lua-src/entry"))) {
    const source = next.read(`lua-src/entry/${file}`);
    next.write(`lua-src/entry/${file}`, source.replaceAll(/^\/\*\*\n/gm, "/**\n * The next release.\n"));
  }
  next.write("dist-lua/vectors.json", "{}");
  expect(build(next.root, "write").problems).toEqual([]);
}, 120_000);

test("the build keeps the test vectors beside the scripts", () => {
  expect(next.read("dist-lua/vectors.json")).toBe("{}");
});

describeScripts("two bundles on one server", (scripts) => {
  test("share leases, values, versions and write-throughs", async () => {
    const { client, via } = scripts;
    const manifest = next.manifest();
    const current = fs.readFileSync(path.join(ROOT, "dist-lua/manifest.json"), "utf8");
    const ids = manifest.scripts.flatMap((script) => [script.sha1, script.function]);
    expect(ids.filter((id) => current.includes(id))).toEqual([]);
    if (via === "FCALL") await client.function("LOAD", next.read("dist-lua/functions.lua"));
    else for (const { file } of manifest.scripts) await client.script("LOAD", next.read(`dist-lua/${file}`));
    const caller = scriptCaller(
      () => client,
      () => manifest,
      via,
    );
    const [older, newer] = [entryAt(scripts), entryAt({ ...caller, key: scripts.key })];

    for (const [round, [one, other]] of [[older, newer] as const, [newer, older] as const].entries()) {
      const version = 10 * (round + 1);
      expect([await one.verdict("a"), await other.verdict("b")]).toEqual(["load", "wait"]);
      expect(await one.fill("a", "1", { version })).toBe(HOUR);
      expect(await other.verdict("b")).toBe("fresh");
      await one.begin("w");
      expect(await other.verdict("b")).toBe("writing");
      await other.delete(version + 2);
      expect(await one.finish("w", "2")).toBe("deleted");
      expect(await one.set("3", { version: version + 1 })).toBe("not-newer");
    }

    if (via === "FCALL") await client.function("DELETE", manifest.library.name);
    expect(await older.verdict("c")).toBe("load");
  });
});
