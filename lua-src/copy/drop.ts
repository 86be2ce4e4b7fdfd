import { redis } from "../runtime/redis";
import type { Key } from "../runtime/types";

/**
 * Deletes a copy and voids its lease. After any change to the home entry, drop every copy: pushing the new
 * value to them instead would let two changes arrive in different orders.
 *
 * @param copy The copy.
 */
export default function drop(copy: Key): "dropped" {
  redis.call("DEL", copy);
  return "dropped";
}
