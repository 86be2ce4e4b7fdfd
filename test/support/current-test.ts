import { TestRunner } from "vitest";

export function currentTest() {
  const test = TestRunner.getCurrentTest();
  if (!test) throw new Error("Redis is handed out per test: call this in a test or in beforeEach");
  return test;
}
