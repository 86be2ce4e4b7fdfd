// A cache's definition: the duties of anyone who touches it. docs/protocol.md specifies it.
import { MOST_COPIES } from "../copy/placement";
import { beginsWith, cut, digits, find, wholeNumber } from "../runtime/native";

const FORMAT = "1D";

/** A reading of the definition is good for this long, so a new duty is in force only this long after it was declared. */
export const READING_LASTS = 1000;

export interface Duty {
  /** `copies:<count>`, `filter:<name>`, `pending` or `json`. */
  name: string;
  since: number;
}

export const PENDING_DUTY = "pending";
export const JSON_DUTY = "json";

export function copiesDuty(count: number): string {
  return "copies:" + digits(count);
}

export function filterDuty(name: string): string {
  return "filter:" + name;
}

/** The count, if this is a well-formed duty to drop copies. */
export function copiesIn(duty: string): number | undefined {
  const count = wholeNumber(cut(duty, 7, duty.length)) ?? 0;
  return count >= 1 && count <= MOST_COPIES && duty === copiesDuty(count) ? count : undefined;
}

const IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";

/** The filter's name, if this is a well-formed duty to add to one. */
export function filterIn(duty: string): string | undefined {
  const name = cut(duty, 7, duty.length);
  if (!beginsWith(duty, "filter:") || name === "" || name.length > 128) return undefined;
  for (let at = 0; at < name.length; at++) if (find(IN_NAMES, cut(name, at, at + 1), 0) < 0) return undefined;
  return name;
}

/** The record is `1D`, and then `<name>@<since>,` for each duty. `undefined` for any other text. */
export function readDuties(record: string): Duty[] | undefined {
  if (cut(record, 0, 2) !== FORMAT) return undefined;
  const duties: Duty[] = [];
  let start = 2;
  while (start < record.length) {
    const at = find(record, "@", start);
    const comma = find(record, ",", start);
    const since = at > start && comma > at ? wholeNumber(cut(record, at + 1, comma)) : undefined;
    if (since === undefined) return undefined;
    duties.push({ name: cut(record, start, at), since });
    start = comma + 1;
  }
  return duties;
}

export function writeDuties(duties: Duty[]): string {
  let record = FORMAT;
  for (const duty of duties) record += duty.name + "@" + digits(duty.since) + ",";
  return record;
}
