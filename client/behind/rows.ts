import { unescape } from "node:querystring";
import { isNotFound } from "../../lua-src/entry/record";
import type { Config } from "../cache/config";
import { messageOf } from "../codec/errors";
import { payloadCodec, type Codec } from "../codec/payload";
import type { CacheKey } from "../input/key";
import { PendingChangeUnreadableError } from "./errors";
import type { Options } from "./options";

export type RowReply = [string, string, number, string, string, string];

/** A change as Redis holds it. */
export interface Row {
  readonly shard: string;
  readonly id: string;
  readonly key: CacheKey;
  readonly version: number;
  /** Percent-encoded. */
  readonly schema: string;
  /** Why it was last set aside, or "". */
  readonly failure: string;
  readonly payload: string;
}

const LONGEST_FAILURE = 500;

export function rowOf(shard: string, [id, keyType, version, schema, failure, payload]: RowReply): Row {
  return { shard, id, key: keyOf(id, keyType), version, schema, failure: unescape(failure), payload };
}

/** Another language may call a key a number that JavaScript cannot hold as one. */
function keyOf(id: string, keyType: string): CacheKey {
  if (keyType === "string" || !/^(0|-?[1-9]\d*)$/.test(id)) return id;
  return keyType === "number" && Number.isSafeInteger(Number(id)) ? Number(id) : BigInt(id);
}

export function failureLabel(error: unknown): string {
  return encodeURIComponent(messageOf(error).slice(0, LONGEST_FAILURE).toWellFormed() || "no message");
}

/**
 * The row's value as this cache knows values, or `undefined` for a delete.
 * @throws PendingChangeUnreadableError
 */
export function valueOf(row: Row, config: Config, migrate: Options["migrate"]): unknown {
  if (isNotFound(row.payload)) return undefined;
  const schema = unescape(row.schema);
  const decode = <Old>(codec?: Codec<Old>): Old =>
    (codec ? payloadCodec(codec) : config.codec).decode(row.payload) as Old;
  let cause: unknown;
  try {
    const value = row.schema === config.schema ? decode() : migrate?.({ key: row.key, schema, decode });
    // Taking "nothing" for an answer would turn a write into a delete.
    if (value !== undefined && value !== null) return value;
  } catch (error) {
    cause = error;
  }
  throw new PendingChangeUnreadableError(config.space.name, row.id, schema, cause);
}
