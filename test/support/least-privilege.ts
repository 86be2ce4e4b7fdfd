import type { Redis } from "ioredis";
import { afterAll, beforeEach, expect, onTestFinished } from "vitest";
import { ruleFor } from "../../client/cli/acl/rule";
import { fieldsOf } from "../../client/cli/connection/replies";
import { connectTo } from "../../tools/servers";
import { currentTest } from "./current-test";
import type { TestRedis } from "./test-redis";

export interface User {
  username: string;
  password: string;
}

const RESP2 = { protocol: 2 } as const;
const users = new WeakMap<object, { user: User; nodes: Redis[] }>();

/** The running test's ACL user on the shared deployments. It has the rule of `breakwater acl`, and no more. */
export function sharedUser(): User | undefined {
  return users.get(currentTest())?.user;
}

/** Gives the running test's user another rule that `breakwater acl` prints, such as one with streams. */
export async function applyRule(options: Parameters<typeof ruleFor>[0]) {
  const { user, nodes } = users.get(currentTest())!;
  const { words } = ruleFor(options);
  await Promise.all(nodes.map((node) => node.acl("SETUSER", user.username, `>${user.password}`, ...words)));
}

/** Makes each test of a suite prove the rule: the test fails if Redis denied its user anything. */
export function useLeastPrivilege(redis: TestRedis) {
  let nodes: Redis[] | undefined;
  afterAll(() => nodes?.forEach((node) => node.disconnect()));
  beforeEach(async () => {
    const { address, prefix } = redis;
    // Users are not replicated, and a cluster's replicas are among the seeds.
    const admins = (nodes ??= (
      address.topology === "cluster"
        ? address.nodes.map((node) => connectTo({ ...address, topology: "single", nodes: [node] }, RESP2))
        : [connectTo(address, RESP2)]
    ) as Redis[]);
    const user = { username: prefix.slice(0, -1), password: "least-privilege" };
    users.set(currentTest(), { user, nodes: admins });
    await applyRule({ prefix });
    // Registered first, so it runs last. The client hides some refusals, such as that of a SUBSCRIBE.
    onTestFinished(async () => {
      const logs = await Promise.all(
        admins.map((node) => node.call("ACL", "LOG", 128) as Promise<unknown[]>),
      );
      const denied = logs
        .flat()
        .map(fieldsOf)
        .filter((entry) => entry.get("username") === user.username)
        .map((entry) => `${entry.get("reason")} ${entry.get("object")}`);
      expect(denied, "denied to the rule of `breakwater acl` (client/cli/acl/permissions.ts)").toEqual([]);
    });
  });
}
