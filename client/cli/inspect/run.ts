import { EXIT, type ExitCode } from "../errors";
import { openCore } from "../open-core";
import type { Session } from "../session";
import { inspectEntry } from "./entry";
import { inspectLock, showLock } from "./lock";
import { showEntry } from "./show-entry";

export async function printEntry(
  session: Session,
  cache: string,
  key: string,
  full: boolean,
): Promise<ExitCode> {
  const report = await inspectEntry(await openCore(session), cache, key);
  const ok = ["fresh", "stale", "not-found"].includes(report.state);
  session.print({ ok, cache, key, ...report }, () => showEntry(report, full));
  return ok ? EXIT.ok : EXIT.negative;
}

export async function printLock(session: Session, key: string, full: boolean): Promise<ExitCode> {
  const report = await inspectLock(await openCore(session), key);
  const ok = ["held", "passing"].includes(report.state);
  session.print({ ok, lock: key, ...report }, () => showLock(report, full));
  return ok ? EXIT.ok : EXIT.negative;
}
