import fc from "fast-check";
import { expect, test } from "vitest";
import { describeScripts } from "../../support";
import { exhaustible, HOUR, listen, MINUTE, minutesLeft } from "../entry/support";

describeScripts("a tag", (scripts, redis) => {
  const key = () => scripts.key("t:users:red");
  const channel = () => scripts.key("e:users");
  const ensure = (candidate: string, keepFor = HOUR, notBefore = 0) =>
    scripts.call<string>("tag.ensure", key(), { candidate, keepFor, notBefore });
  const remove = () => scripts.call("tag.delete", key(), { channel: channel() });

  test("keeps its first token, for the longest time asked, until it is deleted", async () => {
    const steps = fc.sample(fc.option(fc.integer({ min: 1, max: 60 }), { freq: 4 }), {
      seed: 1,
      numRuns: 200,
    });
    let model: { token: string; minutes: number } | undefined;
    for (const [at, minutes] of steps.entries()) {
      if (minutes === null) {
        expect(await remove()).toBe("deleted");
        model = undefined;
      } else {
        const token = await ensure(`c${at}`, minutes * MINUTE);
        if (!model) expect(token).toMatch(new RegExp(`^1G\\d{13}-c${at}$`));
        model = { token: model?.token ?? token, minutes: Math.max(minutes, model?.minutes ?? 0) };
        expect(token).toBe(model.token);
        expect(await minutesLeft(scripts.client, key())).toBe(model.minutes);
      }
      expect(await scripts.client.get(key())).toBe(model?.token ?? null);
    }
  });

  test("tells memory tiers of every delete, even if it had no token", async () => {
    const heard = await listen(redis, channel());
    await Promise.all([ensure("a"), remove(), remove()]);
    expect(await heard()).toEqual([`change ${key()}`, `change ${key()}`]);
  });

  test("replaces a token from before notBefore, and gives a TTL to one that has none", async () => {
    await scripts.client.set(key(), "1G1700000000000-old");
    expect(await ensure("a", HOUR, 1700000000000)).toBe("1G1700000000000-old");
    expect(await minutesLeft(scripts.client, key())).toBe(60);
    expect(await ensure("a", HOUR, 1700000000001)).toMatch(/-a$/);
  });

  test.each(["", "junk", "2G1-x", "1G-x", "1G1-a|b", "1G1-a&b=c", null])("replaces %j", async (text) => {
    await (text === null ? scripts.client.sadd(key(), "x") : scripts.client.set(key(), text));
    expect(await ensure("a")).toMatch(/^1G\d{13}-a$/);
    expect(await minutesLeft(scripts.client, key())).toBe(60);
  });

  test("is deleted when Redis is out of memory", async () => {
    const { own, client, exhaust } = await exhaustible(scripts);
    await client.set(key(), "1G1-x");
    await exhaust();
    expect(await own.call("tag.delete", key(), { channel: channel() })).toBe("deleted");
    expect(await client.exists(key())).toBe(0);
  });
});
