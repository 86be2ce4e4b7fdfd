import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `check` holds. A check that throws counts as "not yet": servers refuse calls as they settle. */
export async function until(what: string, check: () => Promise<boolean>, timeoutMs = 45_000): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  let cause: unknown;
  do {
    try {
      if (await check()) return;
    } catch (error) {
      cause = error;
    }
    await sleep(25);
  } while (performance.now() < deadline);
  throw new Error(`Gave up after ${timeoutMs} ms waiting until ${what}`, { cause });
}

/** Whether `check` holds for every item. */
export async function all<T>(items: readonly T[], check: (item: T) => Promise<boolean>): Promise<boolean> {
  return (await Promise.all(items.map(check))).every(Boolean);
}
