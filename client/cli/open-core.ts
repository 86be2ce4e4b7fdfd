import { Core } from "../core/core";
import type { Session } from "./session";

const LONGEST_TIMEOUT_MS = 3_600_000;

/** The library's own connections and routing, for as long as the command runs. */
export async function openCore(session: Session): Promise<Core> {
  const core = new Core({
    redis: await session.client(),
    prefix: session.options.prefix,
    redisTimeout: Math.min(session.timeoutMs, LONGEST_TIMEOUT_MS),
  });
  // Unlike an application, a command has reported its failure by now, and does not stay to retry.
  session.onClose(async () => {
    await core.life.close(0).catch(() => undefined);
    for (const part of [core.sweeper, core.messages, core.topology]) part.close();
  });
  return core;
}
