import type { Cluster, Redis } from "ioredis";
import { beforeAll, describe, inject } from "vitest";
import type { Address, Topology } from "../../tools/servers";
import { topologies } from "./environment";
import { sharedUser, useLeastPrivilege } from "./least-privilege";
import { type TestRedis, testRedis } from "./test-redis";

function useShared<Connection extends Redis | Cluster>(topology: Topology) {
  let address: Address | undefined;
  beforeAll(async () => {
    const response = await fetch(`${inject("deploymentsUrl")}/${topology}`);
    if (!response.ok) throw new Error(await response.text());
    address = (await response.json()) as Address;
  });
  const redis = testRedis<Connection>(() => {
    if (!address) throw new Error("The deployment has not started yet: use it inside a test");
    return address;
  }, sharedUser);
  useLeastPrivilege(redis);
  // Known before the start, so that a suite can choose its tests by it.
  return Object.defineProperty(redis, "topology", { value: topology });
}

/** Runs one set of tests on a single server, on Sentinel and on Cluster. Other suites share these servers. */
export function describeTopologies(title: string, suite: (redis: TestRedis) => void) {
  for (const topology of topologies) describe(`${title} (${topology})`, () => suite(useShared(topology)));
}

/** Runs tests on the shared single server. */
export function describeSingle(title: string, suite: (redis: TestRedis<Redis>) => void) {
  describe(title, () => suite(useShared<Redis>("single")));
}
