import type { Scripts } from "../../support/scripts";

export const TTL = 60_000;
type Reply = [verdict: string, number, number];

/** The scripts of one lock, with time under the test's control. */
export function lockAt(scripts: Scripts, name = "l:job") {
  const key = scripts.key(name);
  const channel = scripts.key("locks");
  const endPhaseAt = async (instant: number) => {
    const record = await scripts.client.get(key);
    if (record)
      await scripts.client.set(key, record.replace(/^(L1 \w+ \d+) \d+/, `$1 ${instant}`), "PX", TTL);
  };
  /** An offer or roll call lasts only 200 ms, which a busy machine must not use up. */
  const call = async <T>(script: string, args: Record<string, string | number | boolean | undefined>) => {
    const { client } = scripts;
    const [reply, life] = await Promise.all([
      scripts.call<T>(script, key, args),
      client.pttl(key),
      client.pexpire(key, 3 * TTL),
    ]);
    if (life === -1) throw new Error(`${script} left the key without a TTL`);
    if (/^L1 (offered|calling) \d+ \d\d/.test((await client.get(key)) ?? ""))
      await endPhaseAt(Date.now() + TTL);
    return reply;
  };
  return {
    key,
    channel,
    wait: (owner: string, ticket?: number) =>
      call<Reply>("lock.acquire", { owner, ttl: TTL, ticket, queue: true, channel }),
    try: (owner: string) => call<Reply>("lock.acquire", { owner, ttl: TTL, queue: false, channel }),
    extend: (owner: string, fence: number, ttl = TTL) => call<string>("lock.extend", { owner, fence, ttl }),
    release: (owner: string) => call<string>("lock.release", { owner, channel }),
    inspect: () => scripts.call<[string, string?, number?, number?, string[]?]>("lock.inspect", key, {}),
    /** Lets the lease, offer or roll call run out. */
    elapse: () => endPhaseAt(1),
  };
}
