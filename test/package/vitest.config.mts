import { defineConfig } from "vitest/config";

// Apart from `npm test`, because these checks install from the registry and take minutes.
export default defineConfig({
  test: { include: ["test/package/*.check.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});
