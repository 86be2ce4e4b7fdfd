// The usual records, told by one pattern and without being parsed. Whatever these do not know goes to `readStored`.
import { now } from "../runtime/clock";
import { cut, numberOf } from "../runtime/native";
import { redis, type ErrorReply } from "../runtime/redis";
import type { Key } from "../runtime/types";
import { isOlder } from "./versions";

/** Lua hashes every byte that it is given. So a read takes this much of a record at first, and a change only `HEAD`. */
export const GLANCE = 512;
export const HEAD = 96;

/** The start of a record: "" for an absent key, and "?" on an error. */
export function glance(key: Key, bytes: typeof GLANCE | typeof HEAD): string {
  const head = redis.pcall("GETRANGE", key, "0", bytes === HEAD ? "95" : "511");
  // Text has no `err`, and looking is cheaper than a call of `type`.
  return (head as Partial<ErrorReply>).err === undefined ? (head as string) : "?";
}

/** Where the payload begins in a fresh value or "not found" that has no tags and is not due a refresh. Otherwise 0. */
export function freshFrom(record: string, schema: string, refreshAhead: number, notBefore: number): number {
  const [, end, filled, fresh, next] = string.find(record, "^1[VN](%d+),(%d+)([,|])");
  if (filled === undefined || (filled as string).length > 16 || (fresh as string).length > 16) return 0;
  const filledAt = numberOf(filled as string);
  const due = filledAt + numberOf(fresh as string) * (refreshAhead > 0 ? refreshAhead : 1);
  if (filledAt < notBefore || now() >= due) return 0;
  if (next === "|") return schema === "" ? end : 0;
  const [, comma, label, after] = string.find(record, "^([^,|]*),([,|])", end + 1);
  if (label !== schema) return 0;
  if (after === "|") return comma;
  const [, bar, until] = string.find(record, "^[^,|]*,(%d+)|", comma + 1);
  return until !== undefined && (until as string).length <= 16 ? bar : 0;
}

/** Whether the key is absent, or holds a value or "not found" with no version, lease or writers to respect. */
export function isPlain(head: string): boolean {
  if (head === "") return true;
  const [, , next] = string.find(head, "^1[VN]%d+,%d+([,|])");
  return next === "|" || (next === "," && string.match(head, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")[0] === "|");
}

/** Whether the key is absent, or holds an entry with no lease or writers before it. */
export function isUnguarded(head: string): boolean {
  return head === "" || string.match(head, "^(1)[VNT]")[0] === "1";
}

/** Whether the record is just `token`'s undisturbed mark, from `notBefore` on and still running: the usual write-through. */
export function isBareMark(record: string, token: string, notBefore: number): boolean {
  const [since, writer, until] = string.match(record, "^1W(%d+),0,([^,|]*),(%d+)|$");
  return writer === token && numberOf(since as string) >= notBefore && numberOf(until as string) > now();
}

/** Until when the record's version binds, if it is below `version` and there is no lease or writer. Otherwise -1. */
export function olderUntil(head: string, version: string): number {
  const [floor, until] = string.match(head, "^1[VNT]%d+,%d+,[^,|]*,[^,|]*,([1-9]%d*),(%d+)|");
  return floor !== undefined && (until as string).length <= 16 && isOlder(floor, version)
    ? numberOf(until as string)
    : -1;
}

/** Whether the record is `token`'s lease, from `notBefore` on, with nobody waiting and no version: the usual miss or refresh. */
export function isQuietLease(record: string, token: string, notBefore: number): boolean {
  const [, end, holder, since] = string.find(record, "^1L([^,|]*),(%d+),%d+,h|");
  return (
    holder === token &&
    (notBefore === 0 || numberOf(since as string) >= notBefore) &&
    isPlain(cut(record, end, end + HEAD))
  );
}
