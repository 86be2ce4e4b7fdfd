import { bundle } from "../../scripts/generated";
import type { Script } from "../../scripts/script";

type Loadable = Pick<Script, "name" | "sha1" | "source">;

const groups: Record<string, Record<string, Loadable>> = bundle;

/** Every script of the bundle. */
export const scripts: readonly Loadable[] = Object.values(groups).flatMap((group) => Object.values(group));
