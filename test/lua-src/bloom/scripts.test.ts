import { expect, test } from "vitest";
import { describeScripts, ownRedis } from "../../support";
import { digest, HOUR, shardAt } from "./support";

const SIZE = { blocks: 3, probes: 7 };
const BUILT_LENGTH = 64 + 3 * 512;

describeScripts("The Bloom scripts", (scripts) => {
  const key = () => scripts.key("shard");
  const shard = () => shardAt(scripts, key());

  test("answer maybe until the last part of a rebuild is merged", async () => {
    expect(await shard().has([1, 2])).toBe("11");
    const rebuild = await shard().begin(SIZE, [1]);
    expect(await rebuild.merge(0, 2)).toBe("merged");
    expect(await shard().has([1, 2])).toBe("11");
    expect(await rebuild.merge(2, 1)).toBe("built");
    expect(await shard().has([1, 2])).toBe("10");
    expect(await rebuild.merge(2, 1)).toBe("built");
    expect(await shard().info()).toEqual([0, 3, 7, 7, expect.any(Number)]);
  });

  test("count only the keys that are new", async () => {
    await shard().build(SIZE, [1]);
    expect(await shard().add([1, 2, 3, 2])).toBe(2);
  });

  test("do not finish a bitmap that lacks an earlier part", async () => {
    const rebuild = await shard().begin(SIZE, [1]);
    await rebuild.merge(0, 1);
    expect(await rebuild.merge(2, 1)).toBe("lost");
    expect(await shard().has([2])).toBe("1");
  });

  test("tell a slow rebuild that a later one has finished", async () => {
    const slow = await shard().begin(SIZE, [1]);
    await shard().build({ blocks: 1, probes: 7 }, [2]);
    expect(await slow.merge()).toBe("superseded");
    expect(await slow.renew()).toBe("not-held");
  });

  test("free the bits of a crashed rebuild when its lease ends, and keep the old ones serving", async () => {
    await shard().build(SIZE, [1]);
    const crashed = await shard().begin(SIZE, [2], 50);
    await expect
      .poll(async () => [await shard().has([1, 2]), await scripts.client.strlen(key())])
      .toEqual(["10", BUILT_LENGTH]);
    expect(await crashed.merge()).toBe("lost");
    expect(await scripts.client.pttl(key())).toBeGreaterThan(HOUR / 2);
  });

  test("let the key of a crashed first rebuild expire untouched", async () => {
    await shard().begin(SIZE, [], 1);
    await expect.poll(() => scripts.client.exists(key())).toBe(0);
  });

  test("keep a renewed rebuild", async () => {
    const rebuild = await shard().begin(SIZE, [], 60_000);
    expect(await rebuild.renew()).toBe("renewed");
    expect(await scripts.client.pttl(key())).toBeGreaterThan(HOUR / 2);
  });

  test("leave an abandoned bitmap to a rebuild that has joined it", async () => {
    const first = await shard().begin(SIZE, [1]);
    const second = await shard().begin(SIZE, [2]);
    expect(await first.abandon()).toBe("shared");
    expect(await second.merge()).toBe("built");
    expect(await (await shard().begin(SIZE)).abandon()).toBe("freed");
    expect(await scripts.client.strlen(key())).toBe(BUILT_LENGTH);
  });

  test("drop bits from before a snapshot for every reader", async () => {
    const { listedAt } = await shard().build(SIZE, [1]);
    expect(await shard().has([2], { notBefore: listedAt })).toBe("0");
    expect(await shard().has([2], { notBefore: listedAt + 1 })).toBe("1");
    expect(await shard().has([2])).toBe("1");
  });

  test("clear a shard unless it was listed late enough", async () => {
    const { listedAt } = await shard().build(SIZE, [1]);
    expect(await scripts.call("bloom.clear", key(), { unlessListedSince: listedAt })).toBe("kept");
    expect(await scripts.call("bloom.clear", key(), { unlessListedSince: listedAt + 1 })).toBe("cleared");
    expect(await shard().has([2])).toBe("1");
  });

  test.for(["another format", "another type"])(
    "answer maybe for %s, and delete it on an add",
    async (kind) => {
      if (kind === "another type") await scripts.client.lpush(key(), "x");
      else
        await shard()
          .build(SIZE, [1])
          .then(() => scripts.client.setrange(key(), 3, "2"));
      expect(await shard().has([2])).toBe("1");
      expect(await scripts.client.exists(key())).toBe(1);
      await shard().add([2]);
      expect(await scripts.client.exists(key())).toBe(0);
    },
  );

  test("add, finish and abandon when Redis is out of memory", async () => {
    const server = await ownRedis();
    const own = shardAt(await scripts.on(server), "shard");
    const rebuild = await own.begin(SIZE, [1]);
    await server.call("CONFIG", "SET", "maxmemory", "1");
    await own.add([2]);
    expect(await rebuild.merge()).toBe("built");
    expect(await own.has([1, 2, 3])).toBe("110");
    await expect(own.begin(SIZE)).rejects.toThrow("OOM");
    await server.call("CONFIG", "SET", "maxmemory", "0");
    const second = await own.begin(SIZE);
    await server.call("CONFIG", "SET", "maxmemory", "1");
    expect(await second.abandon()).toBe("freed");
  });

  test.for([
    ["bloom.add", { digests: "" }, "digests"],
    ["bloom.add", { digests: digest(1).slice(1) }, "digests"],
    ["bloom.add", { digests: "g".repeat(64) }, "digests"],
    ["bloom.add", { digests: digest(1).repeat(257) }, "digests"],
    ["bloom.begin", { blocks: 8192, probes: 1, lease: 1 }, "blocks"],
    ["bloom.begin", { blocks: 1, probes: 17, lease: 1 }, "probes"],
    ["bloom.merge", { epoch: 1, listedAt: 1, firstBlock: 0, bits: "x", maxAge: 1 }, "bits"],
  ] as const)("refuse a bad argument to %s (%#)", async ([script, args, name]) => {
    await expect(scripts.call(script, key(), args)).rejects.toThrow(`BADARG ${script}: ${name} must be`);
  });

  test("refuse bits past the end of the bitmap", async () => {
    const { epoch, listedAt } = await shard().begin(SIZE);
    const args = { epoch, listedAt, firstBlock: 0, bits: Buffer.alloc(4 * 512), maxAge: HOUR };
    await expect(scripts.call("bloom.merge", key(), args)).rejects.toThrow("within the shard's 3 blocks");
  });
});
