import type { Config } from "../config";
import { claimStage } from "./claim";
import { filterStage } from "./filter";
import { lookupStage, MissStreak } from "./lookup";
import type { Stage } from "./read";
import { loadUnleased } from "./unleased";

/**
 * The way of a read that memory could not answer:
 * Redis read -> Bloom -> claim or wait -> origin limits -> loader -> fill.
 */
export function pipeline(config: Config): Stage {
  const { filter, memory, space } = config;
  const streak = new MissStreak();
  const claim = claimStage(streak);
  const lookup = lookupStage(config, streak, filter ? filterStage(filter, claim) : claim);
  return (read) => {
    if (read.policy.loadTimeout <= space.core.redisTimeout * 4) read.watch();
    if (read.policy.bypass) {
      loadUnleased(read);
      return;
    }
    read.mark = memory?.mark(read.id);
    lookup(read);
  };
}
