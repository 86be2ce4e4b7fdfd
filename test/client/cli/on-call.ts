import { applyRule, type TestRedis } from "../../support";
import { breakwater } from "./breakwater";

/** Runs a command under the test's prefix, as a second user who has the operator's rule and no more. */
export async function onCall(redis: TestRedis, ...args: string[]) {
  const { prefix, url } = redis;
  const { username, password } = await applyRule({ prefix, role: "operator" }, "operator");
  return breakwater(["-u", url.replace("://", `://${username}:${password}@`), "--prefix", prefix, ...args]);
}
