import fc from "fast-check";
import { expect, test } from "vitest";
import { bitOf, blockOf, shardOf } from "../../../lua-src/bloom/probes";
import { describeScripts } from "../../support";
import { bitsOf, digest, HOUR, shardAt, type Size } from "./support";

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const bytes = (maxLength: number) => fc.uint8Array({ maxLength }).map((array) => Buffer.from(array));
const anyDigest = fc
  .tuple(fc.uint8Array({ minLength: 32, maxLength: 32 }).map(hex), fc.boolean())
  .map(([text, upper]) => (upper ? text.toUpperCase() : text));

test("A key's place follows from its SHA-256 as the protocol states", () => {
  expect(digest(42)).toBe("73475cb40a568e8da8a045ced110137e159f890ac4da883b6b17dc651b3a8049");
  expect(shardOf(digest(42))).toBe(0x73475cb4 % 112);
  expect(blockOf(digest(42), 319)).toBe(0x0a568e8d % 319);
  expect([0, 1, 15].map((probe) => bitOf(digest(42), probe))).toEqual([0xa8a, 0x045, 0x049]);
});

interface ModelBitmap {
  size: Size;
  keys: Set<number>;
  merged: number;
  joined: boolean;
}

const IDS = Array.from({ length: 12 }, (_, id) => id);
const id = fc.constantFrom(...IDS);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ do: fc.constant("add"), id }) },
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constant("begin"),
      size: fc.constantFrom({ blocks: 2, probes: 9 }, { blocks: 1, probes: 12 }),
      ids: fc.subarray(IDS),
    }),
  },
  { weight: 8, arbitrary: fc.record({ do: fc.constant("merge"), who: fc.nat(2), part: fc.nat(1) }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("abandon"), who: fc.nat(2) }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant("evict") }) },
);

describeScripts("The Bloom scripts", (scripts) => {
  test("set the same bits as the JavaScript build", async () => {
    const key = scripts.key("shard");
    const size = fc.record({
      blocks: fc.integer({ min: 1, max: 20 }),
      probes: fc.integer({ min: 1, max: 16 }),
    });
    const digests = fc.array(anyDigest, { minLength: 1, maxLength: 30 });
    const property = fc.asyncProperty(
      size,
      digests,
      fc.array(fc.nat(), { maxLength: 200 }),
      async (shape, added, listed) => {
        const rebuild = await shardAt(scripts, key).begin(shape, listed);
        await scripts.call("bloom.add", key, { digests: added.join("") });
        await rebuild.merge();
        const stored = await scripts.client.getrangeBuffer(key, 64, -1);
        expect(stored.equals(bitsOf([...added, ...listed.map(digest)], shape))).toBe(true);
        expect(await scripts.call("bloom.has", key, { digests: added.join(""), maxAge: HOUR })).toMatch(
          /^1+$/,
        );
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("answer as a model of two sets does, through any order of adds, rebuilds and evictions", async () => {
    const key = scripts.key("shard");
    const shard = shardAt(scripts, key);
    let built = 0;
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: "max" }), async (steps) => {
      await scripts.client.del(key);
      let live: ModelBitmap | undefined;
      let next: ModelBitmap | undefined;
      const rebuilds = [];
      for (const each of steps) {
        if (each.do === "add") {
          await shard.add([each.id]);
          for (const bitmap of [live, next]) bitmap?.keys.add(each.id);
        } else if (each.do === "evict") {
          await scripts.client.del(key);
          live = next = undefined;
        } else if (each.do === "begin") {
          if (next?.size === each.size) next.joined = true;
          else next = { size: each.size, keys: new Set(), merged: 0, joined: false };
          rebuilds.unshift({ bitmap: next, ids: each.ids, real: await shard.begin(each.size, each.ids) });
        } else if (each.who < rebuilds.length) {
          const { bitmap, ids, real } = rebuilds[each.who]!;
          if (each.do === "abandon") {
            await real.abandon();
            if (next === bitmap && !bitmap.joined) next = undefined;
            continue;
          }
          const { blocks } = bitmap.size;
          const part = each.part % blocks;
          const reply = await real.merge(part, 1);
          if ((bitmap !== next && bitmap !== live) || part > bitmap.merged) {
            expect(reply).toMatch(/^(lost|superseded)$/);
            continue;
          }
          for (const listed of ids) if (blockOf(digest(listed), blocks) === part) bitmap.keys.add(listed);
          bitmap.merged = Math.max(bitmap.merged, part + 1);
          expect(reply).toBe(part + 1 === blocks ? "built" : "merged");
          if (part + 1 === blocks && bitmap === next) [live, next, built] = [next, undefined, built + 1];
        }
        const answering = live;
        expect(await shard.has(IDS)).toBe(
          IDS.map((asked) => Number(answering?.keys.has(asked) ?? true)).join(""),
        );
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 100 });
    expect(built).toBeGreaterThan(30);
  });

  test("never refuse an added key or fail, whatever bytes the shard held", async () => {
    const key = scripts.key("shard");
    const shard = shardAt(scripts, key);
    const size = { blocks: 1, probes: 5 };
    await shard.build(size, []);
    await shard.begin(size);
    const sound = (await scripts.client.getBuffer(key))!;
    const damaged = fc.tuple(fc.nat(63), bytes(4), fc.nat(3)).map(([at, patch, short]) => {
      const record = Buffer.from(sound.subarray(0, short === 3 ? 600 : undefined));
      patch.copy(record, at);
      return record;
    });
    const property = fc.asyncProperty(fc.oneof(bytes(200), damaged, damaged), async (record) => {
      const reset = () => scripts.client.set(key, record);
      await reset().then(() => shard.info());
      await reset().then(() => shard.add([1]));
      expect(await shard.has([1])).toBe("1");
      await reset().then(() => shard.build(size, [1]));
      expect(await shard.has([1, 2])).toBe("10");
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });

  test("answer arbitrary arguments with a reply or BADARG, and write nothing when they refuse", async () => {
    const key = scripts.key("shard");
    const shard = shardAt(scripts, key);
    const { epoch } = await shard.build({ blocks: 1, probes: 5 }, [1]);
    const sound = (await scripts.client.getBuffer(key))!;
    const argument = fc.oneof(
      bytes(8),
      anyDigest,
      fc.nat(20),
      fc.constantFrom("", epoch, 2 ** 53 - 1, Buffer.alloc(512)),
    );
    const counts = { has: 3, add: 2, begin: 4, merge: 6, renew: 2, abandon: 1, clear: 1, info: 2 };
    const call = fc
      .constantFrom(...Object.entries(counts))
      .chain(([name, count]) =>
        fc.tuple(fc.constant(name), fc.array(argument, { minLength: count, maxLength: count })),
      );
    const property = fc.asyncProperty(call, async ([name, argv]) => {
      await scripts.client.set(key, sound);
      const [reply] = await scripts.callRaw(`bloom.${name}`, [key], argv).catch((error: unknown) => [error]);
      if (!(reply instanceof Error)) return;
      expect(reply.message).toMatch(/BADARG bloom\.\w+: \w+ must/);
      expect(await scripts.client.getBuffer(key)).toEqual(sound);
    });
    await fc.assert(property, { seed: 4, numRuns: 400 });
  });
});
