import type { Topology } from "../../../../tools/servers";
import { now, type Fault } from "../history";
import { clientFaults } from "./client-faults";
import type { Database } from "./database";
import type { Injector, Scene } from "./scene";
import { serverFaults } from "./server-faults";

const injectors = { ...clientFaults, ...serverFaults };
export type FaultKind = keyof typeof injectors;

export function faultsOf(topology: Topology) {
  return (Object.keys(injectors) as FaultKind[]).filter((kind) =>
    kind === "reshard" ? topology === "cluster" : topology !== "single" || !kind.includes("failover"),
  );
}

/** Injects faults into one run, and records each from its start until every client has recovered. */
export class Saboteur {
  private primaries = "";
  private primariesSeenAt = 0;

  constructor(private readonly database: Database) {}

  /** A fault of Redis sometimes comes with one of a client. */
  async strike(scene: Scene, kind: FaultKind) {
    const kinds = [kind];
    if (kind in serverFaults && scene.random.chance(0.35)) {
      kinds.push(scene.random.pick(Object.keys(clientFaults) as FaultKind[]));
    }
    await this.notice(scene, false);
    const faults = kinds.map((each): Fault => ({ kind: each, start: now(), end: Infinity }));
    this.database.history.faults.push(...faults);
    await Promise.all(faults.map((fault, at) => (injectors[kinds[at]!] as Injector)(scene, fault)));
    await scene.deployment.mend();
    await scene.clients.recover(kind.includes("failover"));
    for (const fault of faults) fault.end = now();
    await this.notice(scene, kind.includes("failover"));
    return kinds;
  }

  /** A long freeze, a slow restart or a busy machine can set off a failover that nobody asked for. */
  async notice({ deployment, clients }: Scene, expected: boolean) {
    const seenAt = now();
    const primaries = (await deployment.primaries())
      .map(({ port }) => port)
      .sort()
      .join();
    if (!expected && this.primaries !== "" && primaries !== this.primaries) {
      await deployment.mend();
      await clients.recover(true);
      const fault = { kind: "unplanned failover", start: this.primariesSeenAt, end: now(), failover: true };
      this.database.history.faults.push(fault);
    }
    this.primaries = primaries;
    this.primariesSeenAt = seenAt;
  }
}
