import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { age, entryAt, HOUR, MINUTE, minutesLeft, READING, timeOf } from "./support";

describeScripts("entry.getOrClaim", (scripts) => {
  async function expired(by: number, payload = "1") {
    const entry = entryAt(scripts);
    await entry.set(payload, { staleFor: HOUR, tags: "a=1G1-x" });
    await age(scripts.client, entry.key, HOUR + by);
    return { ...entry, record: await scripts.client.get(entry.key) };
  }

  test("one caller loads a missing entry, and the others learn whom they wait for and how long", async () => {
    const entry = entryAt(scripts);
    expect(await entry.claim("a")).toEqual(["load"]);
    const reply = await entry.claim("b");
    expect(reply.slice(0, 4)).toEqual(["wait", "", "", "a"]);
    expect(Math.ceil(reply[4]! / MINUTE)).toBe(1);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(1);
  });

  test("a claim that is sent twice still holds the lease, also for one key twice in a command", async () => {
    const entry = entryAt(scripts);
    const calls = ["a", "a", "b"].map((lease): [string, { lease: string }] => [entry.key, { lease }]);
    const replies = (await scripts.callMany("entry.getOrClaim", calls, READING)) as string[][];
    expect(replies.map(([verdict]) => verdict)).toEqual(["load", "load", "wait"]);
    expect(await entry.fill("a", "1")).toBe(HOUR);
  });

  test("a fresh value comes with its tags, and reading it writes nothing", async () => {
    const entry = entryAt(scripts);
    await entry.set('{"a":1}', { tags: "red=1G1-x" });
    const record = await scripts.client.get(entry.key);
    expect(await entry.claim("a")).toEqual(["fresh", record, "red=1G1-x"]);
    expect(await scripts.client.get(entry.key)).toBe(record);
  });

  test.each(["", "null"])("the payload %j is a 'not found', which is never served stale", async (payload) => {
    const entry = entryAt(scripts);
    await entry.set(payload, { staleFor: HOUR });
    expect(await entry.claim("a")).toEqual(["not-found", await scripts.client.get(entry.key), ""]);
    await scripts.client.pexpire(entry.key, HOUR);
    await age(scripts.client, entry.key, MINUTE);
    expect(await entry.claim("a", { staleWhileRevalidate: HOUR, staleIfError: HOUR })).toEqual(["load"]);
  });

  test("within staleWhileRevalidate one caller refreshes and nobody waits", async () => {
    const entry = await expired(MINUTE);
    const window = { staleWhileRevalidate: 2 * MINUTE };
    expect(await entry.claim("a", window)).toEqual(["refresh", entry.record, "a=1G1-x"]);
    expect(await entry.verdict("a", window)).toBe("refresh");
    expect(await entry.claim("b", window)).toEqual(["stale", entry.record, "a=1G1-x"]);
    expect(await minutesLeft(scripts.client, entry.key)).toBe(59);
  });

  test("within staleIfError the loader and its waiters are handed the old value to fall back on", async () => {
    const entry = await expired(MINUTE);
    const window = { staleIfError: 2 * MINUTE };
    expect(await entry.claim("a", window)).toEqual(["load", entry.record, "a=1G1-x"]);
    expect(await entry.claim("b", window)).toEqual([
      "wait",
      entry.record,
      "a=1G1-x",
      "a",
      expect.any(Number),
    ]);
  });

  test("past the reader's windows an old value is withheld, although Redis still has it", async () => {
    const entry = await expired(MINUTE);
    expect(await entry.claim("a", { staleWhileRevalidate: MINUTE, staleIfError: MINUTE })).toEqual(["load"]);
  });

  test("refreshAhead starts one refresh at that share of the freshness", async () => {
    const entry = await expired(-20 * MINUTE);
    expect(await entry.verdict("a", { refreshAhead: 0.75 })).toBe("fresh");
    expect(await entry.verdict("a", { refreshAhead: 0.5 })).toBe("refresh");
    expect(await entry.verdict("b", { refreshAhead: 0.5 })).toBe("fresh");
  });

  test("a lease that has run out goes to the next caller, and its fill is refused", async () => {
    const entry = await expired(0);
    await entry.claim("a");
    await age(scripts.client, entry.key, MINUTE);
    expect(await entry.claim("b")).toEqual(["load"]);
    expect([await entry.renew("a"), await entry.fill("a", "2")]).toEqual(["lost", "lost"]);
  });

  test("another schema is a miss, while readers of the stored one are still served", async () => {
    const entry = entryAt(scripts);
    await entry.set("1", { schema: "v1" });
    expect(await entry.claim("a", { schema: "v2", staleIfError: HOUR })).toEqual(["load"]);
    expect(await entry.verdict("b")).toBe("wait");
    expect(await entry.verdict("c", { schema: "v1" })).toBe("fresh");
  });

  test("ignore hides the record of that fill time and no other", async () => {
    const entry = await expired(-MINUTE);
    const filledAt = parseInt(entry.record!.slice(2));
    expect(await entry.verdict("a", { ignore: filledAt - 1 })).toBe("fresh");
    expect(await entry.claim("a", { ignore: filledAt, staleIfError: HOUR })).toEqual(["load"]);
  });

  test("records and leases from before notBefore count as missing", async () => {
    const entry = await expired(-30 * MINUTE);
    await entry.claim("a", { refreshAhead: 0.1, leaseFor: HOUR });
    await age(scripts.client, entry.key, MINUTE);
    const notBefore = await timeOf(scripts.client);
    expect(await entry.fill("a", "2", { notBefore })).toBe("lost");
    expect(await entry.claim("b", { notBefore, staleIfError: HOUR })).toEqual(["load"]);
    expect(await entry.fill("b", "3", { notBefore })).toBe(HOUR);
    expect(await entry.verdict("c", { notBefore })).toBe("fresh");
  });
});
