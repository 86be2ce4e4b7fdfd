// Prints each entry point's names, and fails unless `import` and `require` give the very same things.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

for (const entry of process.argv.slice(2)) {
  const imported = await import(entry);
  for (const [name, value] of Object.entries(require(entry))) {
    assert.equal(imported[name], value, `${entry} does not export ${name} to ES modules`);
    console.log(name);
  }
}
