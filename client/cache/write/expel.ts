import type { Core } from "../../core/core";
import { newToken } from "../../core/token";
import type { Link } from "../../scripts/connection/link";
import { entry } from "../../scripts/generated/entry";
import { tag } from "../../scripts/generated/tag";
import { scan } from "../../scripts/scan";

/** A process that connects later than this after a restart leaves the sweep to those that came before. */
const SWEEP_WITHIN = 3_600_000;
const SWEEP_TAKES = 60_000;

/**
 * Readers ignore what a node restored from a snapshot, but its replicas copy those records and cannot tell
 * them from the rest once promoted. So one process removes them.
 */
export function expelRestored(core: Core): void {
  const sweepSoon = (link: Link): void => {
    if (link.notBefore === 0 || link.clock.latest() - link.notBefore > SWEEP_WITHIN) return;
    core.topology.afterSettling(() => {
      sweep(core, link).catch(() => undefined);
    });
  };
  core.topology.primaries.forEach(sweepSoon);
  core.topology.on("restored", sweepSoon);
}

async function sweep({ runner, prefix, life }: Core, link: Link): Promise<void> {
  const { notBefore } = link;
  const expel = runner.prepare(entry.expel, { notBefore });
  const ensure = runner.prepare(tag.ensure, { notBefore });
  // A token is made once, by whoever asks first: which elects the sweeper.
  const mine = newToken();
  const election = `${prefix}r:${link.endpoint.address}`;
  if (!(await ensure.call(election, mine, SWEEP_TAKES)).endsWith(`-${mine}`)) return;
  const kinds: [string, (key: string) => Promise<unknown>][] = [
    [`${prefix}e:`, (key) => expel.call(key)],
    [`${prefix}t:`, (key) => ensure.call(key, newToken(), 1)],
  ];
  for (const [start, remove] of kinds) {
    for await (const keys of scan(link, start)) {
      if (life.closing) return;
      await Promise.all(keys.map(remove));
    }
  }
}
