import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../tools/servers";

const LOCK = {
  "": {},
  "node_modules/a": { version: "2.0.0" },
  "node_modules/b": { version: "1.0.0", optional: true },
};

/** A clone on a machine whose PATH holds only the given shell scripts, each of which logs its calls. */
function machine(
  programs: Record<string, string>,
  installed: object | null = { "node_modules/a": { version: "2.0.0" } },
) {
  const { path: root, remove } = tempDir("setup");
  onTestFinished(remove);
  const write = (file: string, text: string) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text, { mode: 0o755 });
  };
  cpSync(join(__dirname, "../../tools/setup"), join(root, "tools/setup"), { recursive: true });
  write("package-lock.json", JSON.stringify({ packages: LOCK }));
  if (installed) write("node_modules/.package-lock.json", JSON.stringify({ packages: installed }));
  write("bin/env", '#!/bin/sh\nexec /usr/bin/env "$@"');
  write("bin/sudo", '#!/bin/sh\n[ "$1" = --version ] || exec "$@"');
  write("bin/redis-server", `#!/bin/sh\n[ -e "${root}/installed" ]`);
  for (const [name, body] of Object.entries(programs)) {
    write(
      `bin/${name}`,
      `#!/bin/sh\n[ "$1" = --version ] && exit\ncd "${root}"\necho "${name} $*" >> log\n${body}`,
    );
  }
  const { status, stderr } = spawnSync(process.execPath, [join(root, "tools/setup/index.mjs")], {
    env: { PATH: join(root, "bin") },
    encoding: "utf8",
  });
  const log = join(root, "log");
  return { status, stderr, calls: existsSync(log) ? readFileSync(log, "utf8") : "" };
}

test("a prepared machine is left alone, in silence", () => {
  expect(machine({ "redis-server": "", npm: "", "apt-get": "" })).toEqual({
    status: 0,
    stderr: "",
    calls: "",
  });
});

test.for([
  ["missing", null],
  ["outdated", { "node_modules/a": { version: "1.0.0" } }],
] as const)("%s dependencies are installed from the lock file", ([, installed]) => {
  expect(machine({ "redis-server": "", npm: "" }, installed).calls).toMatch(/^npm ci /);
});

test.for([
  ["apt-get", /^apt-get .* update\napt-get .* install -y .*redis-server\n$/],
  ["dnf", /^dnf install -y redis\n$/],
  ["apk", /^apk add .*redis\n$/],
  ["pacman", /^pacman -S.* redis\n$/],
  ["brew", /^brew install redis\n$/],
] as const)("a missing Redis is announced and then installed with %s", ([manager, calls]) => {
  const result = machine({ [manager]: ": > installed" });
  expect(result).toMatchObject({ status: 0, calls: expect.stringMatching(calls) });
  expect(result.stderr).toMatch(/^\[setup\] redis-server not found/);
});

test.for<Record<string, string>>([{}, { dnf: "exit 1" }])(
  "when it cannot install, it says what to do (%j)",
  (programs) => {
    expect(machine(programs)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Install redis-server yourself"),
    });
  },
);
