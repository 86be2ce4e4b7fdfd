import { Core, LONGEST_TIMEOUT } from "../core/core";
import type { Session } from "./session";

/** The library's own connections and routing, for as long as the command runs. */
export async function openCore(session: Session): Promise<Core> {
  const core = new Core({
    redis: await session.client(),
    prefix: session.options.prefix,
    redisTimeout: Math.min(session.timeoutMs, LONGEST_TIMEOUT),
  });
  // Unlike an application, a command has reported its failure by now, and does not stay to retry.
  session.onClose(() => core.close(0).catch(() => undefined));
  return core;
}
