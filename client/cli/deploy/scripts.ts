import type { Redis } from "ioredis";
import { bundle } from "../../scripts/generated";
import type { Script } from "../../scripts/script";

type Loadable = Pick<Script, "name" | "sha1" | "source">;

const groups: Record<string, Record<string, Loadable>> = bundle;

/** Every script of the bundle. */
export const scripts: readonly Loadable[] = Object.values(groups).flatMap((group) => Object.values(group));

/** The names of those that one server lacks. */
export async function missingScripts(redis: Redis): Promise<string[]> {
  const present = (await redis.call("SCRIPT", "EXISTS", ...scripts.map(({ sha1 }) => sha1))) as number[];
  return scripts.filter((_, index) => present[index] !== 1).map(({ name }) => name);
}
