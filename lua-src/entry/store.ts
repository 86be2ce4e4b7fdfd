import { now } from "../runtime/clock";
import { digits } from "../runtime/native";
import { redis } from "../runtime/redis";
import type { Channel, Key, Label, Millis, Share } from "../runtime/types";
import { entryRecord, isNotFound, labelFields, NOT_FOUND, TOMBSTONE, VALUE, type Entry } from "./record";
import { versionOf, type Stored } from "./stored";

export interface StoreSettings {
  /** The cache's channel. Changes are published on it, and wake-ups on it with `:wake` added. */
  channel: Channel;
  /** The label of the value's shape. */
  schema: Label | undefined;
  /** `ttl` is shortened by a random share up to this. */
  jitter: Share;
  /** The life of a "not found", at most `ttl`. With 0 it is not cached. */
  notFoundTtl: Millis;
  /** How long a value is kept past its freshness: the longer of the two stale windows. */
  staleFor: Millis;
}

/** Replaces whatever the key holds with a fresh entry, and returns for how long that is fresh. */
export function store(
  key: Key,
  before: Stored,
  payload: string,
  ttl: number,
  version: string | undefined,
  tags: string | undefined,
  settings: StoreSettings,
): number {
  const filledAt = now();
  const missing = isNotFound(payload);
  const longest = missing ? Math.min(ttl, settings.notFoundTtl) : ttl;
  const shortening = longest * settings.jitter * Math.random();
  const freshFor = longest - (shortening - (shortening % 1));
  const life = missing ? freshFor : freshFor + settings.staleFor;
  const kept = versionOf(before);
  let versionUntil = kept === undefined ? 0 : (before.entry as Entry).versionUntil;
  if (version !== undefined) versionUntil = Math.max(versionUntil, filledAt + life);
  const keyLife = versionUntil > filledAt + life ? versionUntil - filledAt : life;
  if (keyLife <= 0) {
    redis.call("DEL", key);
    return 0;
  }
  const kind = missing ? (freshFor > 0 ? NOT_FOUND : TOMBSTONE) : VALUE;
  const labels = labelFields(settings.schema ?? "", tags ?? "", version ?? kept ?? "", versionUntil);
  const record = entryRecord(kind, filledAt, freshFor, labels, payload);
  redis.call("SET", key, record, "PX", digits(keyLife));
  return freshFor;
}
