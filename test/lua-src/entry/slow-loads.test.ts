import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { age, type Args, entryAt, HOUR, listen, MINUTE, minutesLeft, READING } from "./support";

describeScripts("a lease from entry.claim", (scripts, redis) => {
  function slowEntry() {
    const entry = entryAt(scripts);
    const { key, channel } = entry;
    return {
      ...entry,
      take: (lease: string, args?: Args) => scripts.call("entry.claim", key, { ...READING, lease, ...args }),
      hold: (lease: string, leaseFor: number) =>
        scripts.call("entry.hold", key, { channel, lease, leaseFor }),
    };
  }

  test("is inherited once it has lapsed, and whichever load ends first is stored", async () => {
    const entry = slowEntry();
    expect(await entry.take("slow")).toBe(1);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(2);
    await age(scripts.client, entry.key, 1.5 * MINUTE);
    expect(await entry.take("heir")).toEqual(["load", "", "", "slow"]);
    expect(await entry.take("third")).toMatchObject({ 0: "wait", 3: "slow" });
    expect([await entry.fill("slow", "1"), await entry.fill("slow", "2")]).toEqual([HOUR, "lost"]);
  });

  test("lapses at once when held for 0, wakes its waiters, and can still fill", async () => {
    const entry = slowEntry();
    const heard = await listen(redis, entry.channel);
    await entry.take("slow");
    await entry.take("waiter");
    expect(await entry.hold("slow", 0)).toBe("held");
    expect(await heard()).toEqual([`wake ${entry.key}`]);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(1);
    expect(await entry.fill("slow", "1")).toBe(HOUR);
  });

  test("is inherited for a refresh too", async () => {
    const entry = slowEntry();
    const stale = { staleWhileRevalidate: HOUR };
    await entry.set("1", { staleFor: HOUR }).then(entry.markStale);
    expect(await entry.take("slow", stale)).toHaveLength(3);
    await entry.hold("slow", 0);
    expect(await entry.take("heir", stale)).toMatchObject({ 0: "refresh", 3: "slow" });
  });

  test("is not inherited past a change, from before a restore, or by getOrClaim", async () => {
    const entry = slowEntry();
    const lapsed = () => entry.delete().then(() => entry.take("slow").then(() => entry.hold("slow", 0)));
    await lapsed().then(() => entry.delete());
    expect([await entry.take("heir"), await entry.hold("slow", MINUTE)]).toEqual([1, "lost"]);
    await lapsed();
    expect(await entry.take("heir", { notBefore: Date.now() + HOUR })).toBe(1);
    await lapsed();
    expect([await entry.claim("heir"), await entry.fill("slow", "1")]).toEqual([["load"], "lost"]);
  });
});
