import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../cache/config";
import type { PendingLookup } from "../cache/space";
import type { Options } from "./options";
import { valueOf } from "./rows";
import type { Shards } from "./shards";

const LONGEST_WAIT = 2000;
const POLL_EVERY = 50;

/** What a miss asks before it loads. The payload is in the reader's own schema and codec. */
export function pendingLookup(
  shards: Shards,
  migrations: WeakMap<Config, Options["migrate"]>,
): PendingLookup {
  return async ({ id, config, policy, loader }) => {
    const until = performance.now() + Math.min(LONGEST_WAIT, policy.loadTimeout / 2);
    for (;;) {
      const row = await shards.peek(id);
      if (!row) return undefined;
      try {
        const value = valueOf(row, config, migrations.get(config));
        return row.schema === config.schema ? row.payload : config.codec.encode(value);
      } catch (error) {
        // To `get` it is a miss. A load waits for a process that can read it to flush it.
        if (!loader) return undefined;
        if (performance.now() >= until) throw error;
      }
      await sleep(POLL_EVERY, undefined, { ref: false });
    }
  };
}
