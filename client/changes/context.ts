import { setTimeout as sleep } from "node:timers/promises";
import type { Applier } from "./applier";
import type { SetAside } from "./redis/set-aside";
import type { Reporter } from "./reporter";

/** What a reader of either kind of source works with. */
export interface Context {
  readonly applier: Applier;
  readonly setAside: SetAside;
  readonly reporter: Reporter;
  readonly batchSize: number;
  /** Aborts when the feed is asked to stop. */
  readonly stopping: AbortSignal;
}

const FIRST_RETRY = 50;
const LONGEST_RETRY = 2000;

/** Repeats `step` until it works, reporting each failure. `undefined`: the feed stopped first. */
export async function persist<Result>(
  { reporter, stopping }: Context,
  step: () => Promise<Result>,
): Promise<Result | undefined> {
  for (let pause = FIRST_RETRY; ; pause = Math.min(2 * pause, LONGEST_RETRY)) {
    try {
      return await step();
    } catch (error) {
      if (!stopping.aborted) reporter.trouble(error);
    }
    if (await sleep(pause, false, { signal: stopping }).catch(() => true)) return undefined;
  }
}
