import { setTimeout as sleep } from "node:timers/promises";
import { now, type Hold } from "../history";
import { keyAt, LOCK_TTL, LOCK_WAIT, LOCKS } from "../plan";
import { record, type Caller } from "./context";

/** Takes a lock, works under it while watching its signal, and releases it. */
export async function useLock(caller: Caller) {
  const { bw, driver, random, epoch, process } = caller;
  const key = keyAt(epoch.number, random.between(0, LOCKS - 1));
  // Now and then longer than the lease, so that only renewals keep it.
  const work = random.chance(0.01) ? LOCK_TTL * 1.2 : random.between(0, 12);
  const waits = random.chance(0.85);
  let queuedBy: number | undefined;
  // A reply to a later command on the same connection proves that the request has reached Redis.
  const probe = setTimeout(() => {
    bw.scripts.lock.inspect(`l:${key}`).then(
      () => (queuedBy = now()),
      () => undefined,
    );
  }, 20);
  const {
    start,
    end,
    result: lock,
  } = await record(caller, waits ? "lock" : "tryLock", () =>
    waits ? bw.lock(key, { ttl: LOCK_TTL, wait: LOCK_WAIT }) : bw.tryLock(key, { ttl: LOCK_TTL }),
  );
  clearTimeout(probe);
  if (!lock) return;
  const hold: Hold = { process, key, start, end, fence: lock.fence, queuedBy };
  for (let at = now(); !lock.signal.aborted; at = now()) {
    hold.trustedUntil = at;
    if (at >= end + work) break;
    await sleep(Math.min(work, 10));
  }
  driver.tell("held", hold);
  await record(caller, "release", lock.release);
}
