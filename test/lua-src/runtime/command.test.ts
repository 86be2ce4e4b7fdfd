import { expect, test } from "vitest";
import { describeSingle, ownRedis } from "../../support";
import { compiled, isRedis7, script } from "./compiled";

const scripts = {
  push: script(
    "main(key: Key, item: Token, times: Count | undefined, settings: { channel: Channel }): number",
    `if (item === "unwanted") refuse("item is unwanted");
    const items: string[] = [];
    for (let added = 0; added < (times ?? 1); added++) items.push(item);
    const length = redis.call("RPUSH", key, ...items);
    publish(settings.channel, key);
    return length;`,
  ),
  pair: script(
    "pair(key: Key, left: Bytes, times: Count, right: Bytes, mark: Token | undefined): [Bytes, number, Bytes, string]",
    'return [left, times + 1, right, mark ?? "none"];',
  ),
  get: script(
    "get(key: Key): string | false",
    'const reply = redis.pcall("GET", key); return isError(reply) ? cut(reply.err, 0, 9) : reply;',
  ),
  crash: script("crash(key: Key): number", "return ([] as string[][])[0]!.length;"),
  time: script("time(key: Key): [string, number]", "return [digits(nowMicros()), now()];"),
  roll: script("roll(key: Key): string", "return tostring(Math.random());"),
  remove: script("remove(key: Key): number", 'return redis.call("DEL", key);'),
  bury: script(
    "bury(key: Key): number",
    'redis.call("DEL", key); redis.call("SET", key, "gone"); return 1;',
  ).replace("thing. */", "thing. @allowOom */"),
};
const { run, fcall, library } = compiled(scripts);
const failure = (pattern: RegExp) => expect.objectContaining({ message: expect.stringMatching(pattern) });

describeSingle("a command", (server) => {
  const keys = (count: number) => Array.from({ length: count }, (_, index) => `${server.prefix}${index}`);

  test("gives each key its own arguments and its own reply", async () => {
    const redis = server.connect();
    expect(await run(redis, "push", keys(3), "news", "a", 2, "b", "", "c", 3)).toEqual([2, 1, 3]);
    expect(await redis.lrange(`${server.prefix}2`, 0, -1)).toEqual(["c", "c", "c"]);
  });

  test("that ends in ditto gives later keys their own payloads, and the first key's other arguments", async () => {
    const redis = server.connect();
    expect(await run(redis, "push", keys(3), "news", "a", 2, "ditto")).toEqual([2, 2, 2]);
    expect(await run(redis, "pair", keys(3), "a", 1, "b", "", "c", "d", "ditto", "", "ditto")).toEqual([
      ["a", 2, "b", "none"],
      ["c", 2, "d", "none"],
      ["ditto", 2, "", "none"],
    ]);
    await expect(run(redis, "push", keys(3), "news", "a", "x", "ditto")).rejects.toThrow(/times must be/);
    await expect(run(redis, "push", keys(3), "news", "a", 2, "b")).rejects.toThrow(/then 2 for each key/);
    await expect(run(redis, "pair", keys(3), "a", 1, "b", "", "c", "d", "ditto")).rejects.toThrow(/BADARG/);
  });

  test("writes nothing when its last argument is bad", async () => {
    await expect(run(server.connect(), "push", keys(2), "news", "a", 1, "b", "x")).rejects.toThrow(
      /times must be/,
    );
    expect(await server.keys()).toEqual([]);
  });

  test("takes 1 to 1,000 keys and exactly their arguments", async () => {
    const redis = server.connect();
    expect(await run(redis, "get", keys(1000))).toEqual(Array(1000).fill(null));
    await expect(run(redis, "get", keys(1001))).rejects.toThrow("BADARG demo.get: expected 1 to 1000 keys");
    await expect(run(redis, "get", [])).rejects.toThrow("BADARG demo.get: expected 1 to 1000 keys");
    await expect(run(redis, "get", keys(1), "extra")).rejects.toThrow(/^BADARG demo.get: expected 0 shared/);
    await expect(run(redis, "push", keys(2), "news", "a", 1)).rejects.toThrow(/then 2 for each key/);
  });

  test("puts a key's error in its place, code first, and runs the rest", async () => {
    const redis = server.connect();
    await redis.set(`${server.prefix}0`, "not a list");
    expect(await run(redis, "push", keys(3), "news", "a", 1, "unwanted", 1, "c", 1)).toEqual([
      failure(/^WRONGTYPE /),
      failure(/^BADARG demo.push: item is unwanted$/),
      1,
    ]);
    expect(await run(redis, "get", keys(3))).toEqual(["not a list", null, "WRONGTYPE"]);
    expect(await run(redis, "crash", keys(1))).toEqual([failure(/^ERR demo.crash: attempt to/)]);
  });

  test("shows all its keys one time, with every digit", async () => {
    const redis = server.connect();
    const clock = async () =>
      (await redis.time()).reduce((seconds, micros) => Number(seconds) * 1e6 + Number(micros));
    const before = await clock();
    const times = (await run(redis, "time", keys(500))) as [string, number][];
    const [micros, millis] = times[0]!;
    expect(new Set(times.map(String)).size).toBe(1);
    expect(Number(micros)).toBeGreaterThanOrEqual(before);
    expect(Number(micros)).toBeLessThanOrEqual(await clock());
    expect(millis).toBe(Math.floor(Number(micros) / 1000));
  });

  test("does not inherit a fixed random seed", async () => {
    const redis = server.connect();
    const rollAfterReseeding = async () => {
      await redis.eval("math.randomseed(0)", 0);
      return run(redis, "roll", keys(1));
    };
    expect(await rollAfterReseeding()).not.toEqual(await rollAfterReseeding());
  });
});

async function redis7(skip: (condition: boolean, note: string) => void) {
  const server = await ownRedis();
  const redis = server.connect();
  skip(!(await isRedis7(redis)), "needs Redis 7");
  return { server, redis };
}

test("a channel that the user may not publish to is refused before any write", async ({ skip }) => {
  const { server, redis } = await redis7(skip);
  await redis.call("ACL", "SETUSER", "app", "on", ">secret", "~*", "+@all", "resetchannels", "&allowed");
  const app = server.connect();
  await app.auth("app", "secret");
  await expect(run(app, "push", ["k"], "denied", "a", 1)).rejects.toThrow(/^NOPERM demo.push: /);
  expect(await run(app, "push", ["k"], "allowed", "a", 1)).toEqual([1]);
});

test("out of memory, reads and deletes work in both forms and other writes do not", async ({ skip }) => {
  const { redis } = await redis7(skip);
  await redis.function("LOAD", library);
  await redis.mset("a", 1, "b", 1, "c", 1, "d", 1);
  await redis.config("SET", "maxmemory", 1);
  expect(await run(redis, "push", ["list"], "news", "a", 1)).toEqual([failure(/^OOM /)]);
  await expect(fcall(redis, "push", ["list"], "news", "a", 1)).rejects.toThrow(/^OOM /);
  for (const [call, removed, buried] of [
    [run, "a", "b"],
    [fcall, "c", "d"],
  ] as const) {
    expect(await call(redis, "remove", [removed])).toEqual([1]);
    expect(await call(redis, "bury", [buried])).toEqual([1]);
    expect(await call(redis, "get", [removed, buried])).toEqual([null, "gone"]);
  }
});

test("a function answers like its script, and keeps nothing between calls", async ({ skip }) => {
  const { redis } = await redis7(skip);
  await redis.function("LOAD", library);
  expect(await fcall(redis, "push", ["a", "b"], "news", "unwanted", 1, "x", "")).toEqual([
    failure(/^BADARG demo.push: item/),
    1,
  ]);
  await expect(fcall(redis, "push", ["a"], "news", "", 1)).rejects.toThrow(/^BADARG demo.push: item must be/);
  expect(await fcall(redis, "time", ["a"])).not.toEqual(await fcall(redis, "time", ["a"]));
});

test("two releases of the library load side by side", async ({ skip }) => {
  const { redis } = await redis7(skip);
  const next = compiled({ get: script("get(key: Key): string", 'return "next";') });
  await redis.function("LOAD", library);
  await redis.function("LOAD", next.library);
  expect([await fcall(redis, "get", ["a"]), await next.fcall(redis, "get", ["a"])]).toEqual([
    [null],
    ["next"],
  ]);
});
