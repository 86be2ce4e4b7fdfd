import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { REPORT_LIFE } from "./terms";

const REPORT_FORMAT = "1";

export function sealReport(body: string): string {
  return `r${REPORT_FORMAT}|${digits(now())}|${body}`;
}

/** Every format begins `r<format>|<time>|`, so that any version can tell when a report has lapsed. */
export function isCurrent(stored: string): boolean {
  const [time] = string.match(stored, "^r%d+|(%d+)|");
  return time !== undefined && Math.abs(now() - (tonumber(time) as number)) < REPORT_LIFE;
}

/** The body of a current report in this format. */
export function openReport(stored: string): string | undefined {
  if (!isCurrent(stored)) return undefined;
  const [body] = string.match(stored, `^r${REPORT_FORMAT}|%d+|(.*)`);
  return body;
}
