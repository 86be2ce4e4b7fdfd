import { parse } from "node:querystring";
import type { Redis } from "ioredis";
import { Clock } from "../../scripts/connection/clock";
import { infoField } from "../../scripts/connection/identity";
import { isReplyError } from "./explain";

/** A RESP2 reply of alternating names and values. */
export function fieldsOf(reply: unknown): Map<string, unknown> {
  const list: unknown[] = Array.isArray(reply) ? reply : [];
  return new Map(list.flatMap((name, index) => (index % 2 === 0 ? [[String(name), list[index + 1]]] : [])));
}

/** The replicas that a primary's `INFO` lists. `lag` is in seconds. */
export function replicasIn(info: string): { host: string; port: number; online: boolean; lag: number }[] {
  return Array.from({ length: Number(infoField(info, "connected_slaves") ?? 0) }, (_, index) => {
    const { ip = "", port = 0, state, lag = 0 } = parse(infoField(info, `slave${index}`) ?? "", ",");
    return { host: String(ip), port: Number(port), online: state === "online", lag: Number(lag) };
  });
}

export async function readClock(redis: Redis): Promise<Clock> {
  const clock = new Clock();
  const set = clock.ask();
  set(await redis.time());
  return clock;
}

/** `undefined` when this user or server lacks the command. */
export async function ifAllowed<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (isReplyError(error) && /^NO(PERM|PROTO)|unknown (sub)?command/i.test(error.message)) return undefined;
    throw error;
  }
}
