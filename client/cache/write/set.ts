import { RedisUnavailableError } from "../../errors";
import { keyText, type CacheKey } from "../../input/key";
import type { Link } from "../../scripts/connection/link";
import { encode, type Config } from "../config";
import type { Policy } from "../policy";
import { tagsBefore } from "../tagging";

const MOST_TRIES = 3;

/** Resolves to whether the value was stored. Throws at once on bad input. */
export function setEntry(
  config: Config,
  policy: Policy,
  key: CacheKey,
  value: unknown,
  givenVersion: string | undefined,
): Promise<boolean> {
  const id = keyText(key);
  const { payload, ttl, version: ownVersion } = encode(config, policy, value);
  const version = givenVersion ?? ownVersion;
  const { set } = config.operations(policy);
  let tags: string | undefined;
  const prepared = policy.tags && tagsBefore(config, policy, key, ttl).then((label) => (tags = label));

  const send = (entryKey: string): Promise<readonly [boolean, Link]> =>
    new Promise((resolve, onError) => {
      let tries = 0;
      set.send({
        key: entryKey,
        args: [payload, ttl, version, tags],
        // It did not run and its caller still waits, as after a stall of this process: so it may go again.
        retry: (reply, link) => {
          if (reply === "late") link.clock.distrust();
          return reply === "late" && ++tries < MOST_TRIES;
        },
        onReply: (reply, link) => {
          if (reply !== "late") resolve([reply === "stored", link]);
          else
            onError(
              new RedisUnavailableError(`The write reached Redis at ${link.endpoint.address} too late`),
            );
        },
        onError,
      });
    });

  return config.space.changes.apply({ key, id, version, stores: true, prepared, send });
}
