import { statsOf, type CacheStats } from "./cache/stats";
import type { Internals } from "./internals";
import type { LockStats } from "./lock/locks";
import type { OriginStats } from "./origin/origins";

/** This process's counts since the instance was made. Caches and origins are listed by name. */
export interface BreakwaterStats {
  readonly caches: Readonly<Record<string, CacheStats>>;
  readonly origins: Readonly<Record<string, OriginStats>>;
  readonly locks: Readonly<LockStats>;
}

export function instanceStats({ caches, origins, locks }: Omit<Internals, "core">): BreakwaterStats {
  return {
    caches: Object.fromEntries([...caches.spaces].map(([name, space]) => [name, statsOf(space, space.gate)])),
    origins: Object.fromEntries(origins.all().map((origin) => [origin.name, origin.stats()])),
    locks: { ...locks.stats },
  };
}
