import { cut } from "../runtime/native";
import type { Key } from "../runtime/types";
import type { Digests } from "./arguments";
import { holdsDigest } from "./bits";
import { DIGEST_LENGTH } from "./probes";
import { type LookupSettings, openShard, trustedBitmap } from "./shard";

/**
 * Asks whether keys may exist. A shard that is missing, unbuilt, too old or unreadable answers "maybe".
 * It writes only to free bits that have expired.
 * @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
 * @param digests The SHA-256 of each key's UTF-8 text.
 * @returns One character for each digest: 0 if that key does not exist, 1 if it may.
 * @allowOom
 */
export default function has(shard: Key, digests: Digests, settings: LookupSettings): string {
  const bitmap = trustedBitmap(openShard(shard, settings.notBefore), settings.maxAge);
  let answers = "";
  for (const at of $range(0, digests.length - 1, DIGEST_LENGTH)) {
    const maybe = bitmap === undefined || holdsDigest(shard, bitmap, cut(digests, at, at + DIGEST_LENGTH));
    answers += maybe ? "1" : "0";
  }
  return answers;
}
