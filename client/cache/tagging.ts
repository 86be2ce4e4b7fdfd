import type { CacheKey } from "../input/key";
import type { Config } from "./config";
import { staleFor, type Policy } from "./policy";

/** The tokens to record with a value that is about to be loaded or written. Throws at once on bad tags. */
export function tagsBefore(
  { space }: Config,
  policy: Policy,
  key: CacheKey,
  ttl = policy.ttl,
): Promise<string> {
  const keepFor = policy.loadTimeout + (typeof ttl === "number" ? ttl : 0) + staleFor(policy);
  return space.tags.label(policy.tags?.(key) ?? [], keepFor);
}

/** A `ttl` that depends on the value is known only after the load, and the tokens must outlive it. */
export function extendTags(config: Config, policy: Policy, key: CacheKey, ttl: number): void {
  if (typeof policy.ttl !== "number") config.space.core.life.track(tagsBefore(config, policy, key, ttl));
}
