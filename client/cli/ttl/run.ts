import { holdersOf } from "../connection/endpoint";
import { EXIT, type ExitCode } from "../errors";
import { duration, printable, table } from "../output";
import type { Session } from "../session";
import { type Histogram, histogramOf } from "./histogram";
import { type PileUp, pileUpOf } from "./pile-up";
import { type Limits, sampleNode } from "./sample";

const LONGEST_BAR = 40;

export async function printEnds(
  session: Session,
  cache: string,
  limits: Limits,
  within: number | undefined,
): Promise<ExitCode> {
  const holders = holdersOf(await session.deployment());
  const keyPrefix = `${session.options.prefix}e:${cache}:`;
  const share = {
    entries: Math.ceil(limits.entries / holders.length),
    scanned: Math.ceil(limits.scanned / holders.length),
  };
  const samples = await Promise.all(
    holders.map((node) => session.on(node, (redis) => sampleNode(redis, keyPrefix, share))),
  );
  const ends = samples.flatMap((sample) => sample.ends);
  const fresh = ends.filter(({ left }) => left > 0).sort((a, b) => a.left - b.left);
  const stale = ends.length - fresh.length;
  const unreadable = samples.reduce((sum, sample) => sum + sample.unreadable, 0);
  const complete = samples.every((sample) => sample.complete);
  const histogram = histogramOf(fresh, within);
  const pileUp = pileUpOf(fresh);

  const counts = { complete, fresh: fresh.length, stale, unreadable };
  session.print({ ok: !pileUp, cache, ...counts, ...histogram, pileUp: pileUp ?? null }, () =>
    [
      `${printable(keyPrefix)}* has ${fresh.length} fresh, ${stale} stale and ${unreadable} of an unknown format.`,
      ...(complete ? [] : ["That is a sample: the scan stopped at --sample or --max-scan."]),
      ...(fresh.length > 0 ? ["", bars(histogram), "", verdict(pileUp, fresh.length)] : []),
    ].join("\n"),
  );
  return pileUp ? EXIT.negative : EXIT.ok;
}

function bars({ buckets, later }: Histogram): string {
  const rows = buckets.map(({ fromMs, toMs, entries }): [string, number] => [
    `${duration(fromMs)} - ${duration(toMs)}`,
    entries,
  ]);
  if (later > 0) rows.push(["later", later]);
  const most = Math.max(...rows.map(([, entries]) => entries));
  const bar = (entries: number): string => "#".repeat(Math.ceil((entries / most) * LONGEST_BAR));
  return table(
    ["FRESHNESS ENDS IN", "ENTRIES", ""],
    rows.map(([span, entries]) => [span, entries, bar(entries)]),
  );
}

function verdict(pileUp: PileUp | undefined, fresh: number): string {
  if (!pileUp) return "No pile-up.";
  const { entries, startsInMs, lastsMs, timesSteady } = pileUp;
  return [
    `Pile-up in ${duration(startsInMs)}: ${entries} entries (${Math.round((100 * entries) / fresh)}%) end ` +
      `within ${duration(lastsMs)}, ${timesSteady} times the steady rate.`,
    "Fix: raise `jitter` to 0.3 or more, add `staleWhileRevalidate`, and cap loads with an `origin`.",
  ].join("\n");
}
