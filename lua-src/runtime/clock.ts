import { redis } from "./redis";

let clockMicros: number | undefined;

/** Microseconds since 1970 on Redis's clock. All keys of one command see the same time. */
export function nowMicros(): number {
  if (clockMicros === undefined) {
    const time = redis.call("TIME");
    clockMicros = (tonumber(time[0]) as number) * 1000000 + (tonumber(time[1]) as number);
  }
  return clockMicros;
}

let clockMillis: number | undefined;

/** Whole milliseconds since 1970 on Redis's clock. */
export function now(): number {
  if (clockMillis === undefined) clockMillis = Math.floor(nowMicros() / 1000);
  return clockMillis;
}
