import type { Redis } from "ioredis";
import { infoField } from "../../scripts/connection/identity";
import { label, type Node } from "../connection/endpoint";
import { ifAllowed, readClock } from "../connection/replies";
import { missingScripts, scripts } from "../deploy/scripts";
import { messageOf } from "../errors";
import type { Session } from "../session";
import { checkAcl } from "./acl";
import { type Offset, offsetOf } from "./clocks";
import { type Check, type Finding, notAllowed, ok, problem, type Verdict, warning } from "./finding";
import { checkEviction, checkMemory, checkPersistence, checkReplication } from "./server";

export interface Examination {
  findings: Finding[];
  offset?: Offset;
}

export interface Circumstances {
  user: string;
  inCluster: boolean;
  writeBehind: boolean;
}

/** Never rejects: a node that fails is a finding. */
export async function examine(session: Session, node: Node, given: Circumstances): Promise<Examination> {
  const name = label(node.endpoint);
  const findings: Finding[] = [];
  const found = (check: Check, verdict: Verdict): void =>
    void findings.push({ check, nodes: [name], ...verdict });
  let offset: Offset | undefined;
  try {
    await session.on(node, async (redis) => {
      const info = await ifAllowed(redis.info());
      const byInfo = (judge: (text: string, writeBehind: boolean) => Verdict): Verdict =>
        info === undefined ? notAllowed("INFO") : judge(info, given.writeBehind);
      found("nodes", given.inCluster ? await checkSlots(redis) : ok("answers"));
      found("eviction", byInfo(checkEviction));
      found("memory", byInfo(checkMemory));
      found("persistence", byInfo(checkPersistence));
      found("replicas", byInfo(checkReplication));
      const clock = await ifAllowed(readClock(redis));
      if (clock) offset = offsetOf(name, clock);
      else found("clock", notAllowed("TIME"));
      found("scripts", await checkScripts(redis));
      found("acl", await checkAcl(redis, given.user, session.options.prefix));
    });
  } catch (error) {
    const fix = "bring it back or remove it; it was not examined further";
    found("nodes", (node.optional ? warning : problem)(messageOf(error), fix));
  }
  return { findings, offset };
}

async function checkSlots(redis: Redis): Promise<Verdict> {
  const info = await ifAllowed(redis.cluster("INFO"));
  if (info === undefined) return notAllowed("CLUSTER INFO");
  if (infoField(info, "cluster_state") === "ok") return ok("answers, and serves its slots");
  return problem(
    "the cluster is down",
    "find the slots without a live primary with `redis-cli --cluster check`",
  );
}

async function checkScripts(redis: Redis): Promise<Verdict> {
  const missing = await ifAllowed(missingScripts(redis));
  if (!missing) return notAllowed("SCRIPT EXISTS");
  if (missing.length === 0) return ok(`all ${scripts.length} are loaded`);
  return warning(
    "some are missing; a client that does not load them itself will fail",
    "run `breakwater load`",
  );
}
