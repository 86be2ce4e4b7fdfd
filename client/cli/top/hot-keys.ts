import { RedisUnavailableError } from "../../errors";
import { overview } from "../../fleet/overview";
import { typedCalls } from "../../scripts/typed-calls";
import { EXIT, type ExitCode } from "../errors";
import { openCore } from "../open-core";
import { table } from "../output";
import type { Session } from "../session";
import { figure, percent } from "./figures";
import { nothingReported } from "./view";

/** Lists the `limit` hottest keys of one cache, or of all. */
export async function printHotKeys(
  session: Session,
  only: string | undefined,
  limit: number,
): Promise<ExitCode> {
  const core = await openCore(session);
  const { prefix } = core;
  const all = (await overview(typedCalls(core), limit)).caches;
  const caches = all.filter(({ cache }) => only === undefined || cache === only);
  const keys = caches
    .flatMap(({ cache, hotKeys }) => {
      if (hotKeys) return hotKeys.map((key) => ({ cache, ...key }));
      throw new RedisUnavailableError(`The node that ranks the keys of ${cache} does not answer`);
    })
    .sort((a, b) => b.readsPerSecond - a.readsPerSecond)
    .slice(0, limit);
  session.print({ ok: keys.length > 0, keys }, () => {
    if (all.length === 0) return nothingReported(prefix);
    if (caches.length === 0)
      return `No reads of ${String(only)} lately. Caches with reads: ${all.map(({ cache }) => cache).join(", ")}`;
    if (keys.length === 0) return "No key has been ranked. Keys that validKey or a filter refuses are not.";
    // The key comes last, so that a long one pushes no column aside.
    const rows = keys.map(({ cache, key, share, readsPerSecond }) => [
      figure(readsPerSecond),
      percent(share),
      cache,
      key,
    ]);
    return table(["READS/S", "SHARE", "CACHE", "KEY"], rows);
  });
  return keys.length > 0 ? EXIT.ok : EXIT.negative;
}
