/** @module-tag long */
import { join } from "node:path";
import type { Cluster, Redis } from "ioredis";
import { Redis as Redis5 } from "ioredis5";
import { describe, expect, test } from "vitest";
import type { Breakwater } from "redis-breakwater";
import { followChanges, type StreamOptions } from "redis-breakwater/changes";
import {
  describeSingle,
  describeServers,
  forkWorker,
  ownCluster,
  ownRedis,
  ownSentinel,
  proxyTo,
} from "../../support";
import { allowed, canal, debezium, fill, goneFrom, listOf, updated, watch } from "./support";

function follow(
  bw: Breakwater,
  admin: Redis | Cluster,
  stream: string,
  options: Partial<StreamOptions> = {},
) {
  admin.on("error", () => {});
  const cache = bw.cache("users", { ttl: "10m" });
  const feed = followChanges(bw, {
    name: "feed",
    stream,
    tables: { users: { cache, key: "id" } },
    ...options,
  });
  const pending = async () => (await admin.xpending(stream, "feed"))[0];
  /** Proves that the feed works now. */
  async function follows(id: number, from = stream) {
    await expect.poll(() => fill(cache, id)).toBeDefined();
    const { messages } = feed.stats();
    await admin.xadd(from, "*", `{"id":${id}}`, updated(id));
    await expect.poll(() => feed.stats().messages).toBeGreaterThan(messages);
    await expect.poll(() => cache.get(id)).toBeUndefined();
    await expect.poll(pending).toBe(0);
  }
  return { cache, feed, pending, follows, seen: watch(bw) };
}

describeServers("A feed from a Redis Stream", (redis) => {
  test("applies what was there before it, in both sink formats, past bad messages", async () => {
    const [stream] = await allowed(redis, "users");
    const [bw, admin] = [redis.breakwater(), redis.connect()];
    await fill(bw.cache("users", { ttl: "1m" }), 1, 2, 3, 4);
    await admin.xadd(stream, "*", '{"id":1}', updated(1));
    await admin.xadd(stream, "*", '{"id":1}', "default");
    await admin.xadd(stream, "*", "key", '{"id":2}', "value", updated(2));
    await admin.xadd(stream, "*", "message", JSON.stringify(canal("DELETE", [{ id: "3" }])));
    const { cache, feed, pending, seen } = follow(bw, admin, stream);
    await expect.poll(() => cache.getMany([1, 2, 3, 4])).toEqual([undefined, undefined, undefined, "old"]);
    await expect.poll(pending).toBe(0);
    expect(await cache.get(4)).toBe("old");

    const bytes = Buffer.from([0xff, 0]);
    const bad = await admin.xadd(stream, "*", "k", bytes);
    await admin.xadd(stream, "*", "a", "1", "b", "2");
    await expect.poll(() => seen.setAside.length).toBe(2);
    await expect.poll(pending).toBe(0);
    expect(await cache.get(4)).toBeUndefined();
    expect(await listOf(feed.setAside())).toMatchObject([
      { from: `${stream} ${bad}`, fields: [[Buffer.from("k"), bytes]] },
      { reason: 'The message has 2 fields, and none is named "value"' },
    ]);
    expect([seen.setAside.length, seen.errors]).toEqual([2, []]);
  });

  test("follows several streams that do not exist yet, and outlives a lost stream or group", async () => {
    const streams = await allowed(redis, "a", "b", "c");
    const admin = redis.connect();
    const { cache, follows, seen } = follow(redis.breakwater(), admin, streams[0], { stream: streams });
    for (const stream of streams) await follows(1, stream);
    await fill(cache, 9);
    await admin.del(streams[0]);
    await expect.poll(() => seen.errors.at(-1)).toMatchObject({ code: "MESSAGES_LOST" });
    expect(await cache.get(9)).toBeUndefined();
    await follows(2);
    await admin.xgroup("DESTROY", streams[0], "feed");
    await follows(3);
  });

  test("takes over a dead consumer's messages, and clears for those that were trimmed", async () => {
    const [stream] = await allowed(redis, "users");
    const [bw, admin] = [redis.breakwater(), redis.connect()];
    await fill(bw.cache("users", { ttl: "1m" }), 0, 1, 2, 3);
    await admin.xgroup("CREATE", stream, "feed", "0", "MKSTREAM");
    for (const id of [0, 1, 2, 3]) await admin.xadd(stream, "*", "k", updated(id));
    await admin.xreadgroup("GROUP", "feed", "dead", "STREAMS", stream, ">");
    await admin.xtrim(stream, "MAXLEN", 3);
    const { cache, pending, seen } = follow(bw, admin, stream, { takeOverAfter: 200, batchSize: 2 });
    await expect.poll(pending).toBe(0);
    await expect.poll(() => seen.errors).toMatchObject([{ code: "MESSAGES_LOST" }]);
    expect(await goneFrom(cache, [0, 1, 2, 3])).toEqual([0, 1, 2, 3]);
  });

  test.each([0, 2])("clears once for messages that were trimmed unread, with %i left", async (left) => {
    const [stream] = await allowed(redis, "users");
    const admin = redis.connect();
    const first = follow(redis.breakwater(), admin, stream);
    await first.follows(1);
    await first.feed.stop();
    await fill(first.cache, 2);
    for (const id of [2, 3, 4]) await admin.xadd(stream, "*", "k", updated(id));
    await admin.xtrim(stream, "MAXLEN", left);
    const { cache, follows, seen } = follow(redis.breakwater(), admin, stream);
    await expect.poll(() => seen.errors).toMatchObject([{ code: "MESSAGES_LOST" }]);
    expect(await cache.get(2)).toBeUndefined();
    for (const id of [5, 6, 7]) {
      await follows(id);
      await admin.xtrim(stream, "MAXLEN", 0);
    }
    expect(seen.errors).toHaveLength(1);
  });

  test("leaves no consumer behind, and lets the process end, when the instance closes", async () => {
    const stream = `${redis.prefix}cdc`;
    const admin = redis.connect();
    await admin.xadd(stream, "*", "k", updated(1));
    const worker = forkWorker(join(__dirname, "closing.worker.ts"), {
      address: redis.address,
      prefix: redis.prefix,
      stream,
    });
    expect(await worker.next()).toMatchObject({ messages: 1, errors: 0 });
    await worker.exited;
    expect(await admin.xinfo("CONSUMERS", stream, "feed")).toEqual([]);
  });
});

describeSingle("A feed from a Redis Stream", (redis) => {
  test("notices a trim that overtakes it while it runs, and not the removal of what it has finished", async () => {
    const [stream] = await allowed(redis, "users");
    const admin = redis.connect();
    const { cache, follows, seen } = follow(redis.breakwater(), admin, stream, { batchSize: 1 });
    for (const id of [1, 2, 3, 4]) {
      await follows(id);
      if (id % 2 === 0) await admin.xtrim(stream, "MAXLEN", 0);
      else await admin.xdel(stream, (await admin.xrange(stream, "-", "+"))[0]![0]);
    }
    await follows(5);
    expect(seen.errors).toEqual([]);
    await fill(cache, 6);
    const burst = admin.multi();
    for (const id of [6, 7, 8, 9]) burst.xadd(stream, "MAXLEN", 3, "*", "k", updated(id));
    await burst.exec();
    await expect.poll(() => seen.errors).toMatchObject([{ code: "MESSAGES_LOST" }]);
    expect(await cache.get(6)).toBeUndefined();
  });

  test("goes on, and says so once, for a user who may not inspect the stream", async () => {
    const server = await ownRedis();
    await server.call("ACL", "SETUSER", "app", "on", ">pw", "~*", "&*", "+@all", "-xinfo");
    const bw = server.breakwater({ redis: server.connect({ username: "app", password: "pw" }) });
    const { follows, seen } = follow(bw, server.connect(), "cdc");
    for (const id of [1, 2]) await follows(id);
    expect(seen.errors).toMatchObject([{ code: "REDIS_REFUSED", message: expect.stringMatching(/XINFO/) }]);
  });

  test("reports a refused acknowledgement, and loses nothing until it may make it", async () => {
    const server = await ownRedis();
    await server.call("ACL", "SETUSER", "app", "on", ">pw", "~*", "&*", "+@all", "-xack");
    const admin = server.connect();
    const bw = server.breakwater({ redis: server.connect({ username: "app", password: "pw" }) });
    const { cache, pending, seen } = follow(bw, admin, "cdc");
    await fill(cache, 1, 2);
    await admin.xadd("cdc", "*", "k", updated(1));
    await expect.poll(() => seen.errors[0]?.message).toMatch(/xack/i);
    expect([await goneFrom(cache, [1, 2]), await pending()]).toEqual([[1], 1]);
    await admin.xadd("cdc", "*", "k", updated(2));
    await server.call("ACL", "SETUSER", "app", "+xack");
    await expect.poll(() => goneFrom(cache, [1, 2])).toEqual([1, 2]);
    await expect.poll(pending).toBe(0);
  });

  test("leaves a message pending until its second delete, for another process to make", async () => {
    const [stream] = await allowed(redis, "users");
    const admin = redis.connect();
    const start = (againAfter: string) => {
      const bw = redis.breakwater();
      const tables = { users: { cache: bw.cache("users", { ttl: "1m" }), key: "id", againAfter } };
      return { bw, ...follow(bw, admin, stream, { tables, takeOverAfter: 20 }) };
    };
    await fill(redis.breakwater().cache("users", { ttl: "1m" }), 1);
    await admin.xadd(stream, "*", "k", updated(1));
    const first = start("1h");
    await expect.poll(() => first.cache.get(1)).toBeUndefined();
    await first.bw.close();
    expect(await first.pending()).toBe(1);
    const { cache, feed, pending } = start("900ms");
    await expect.poll(() => feed.stats().messages).toBe(1);
    await fill(cache, 1);
    await expect.poll(pending).toBe(0);
    expect([await cache.get(1), feed.stats().messages]).toEqual([undefined, 1]);
  });

  test("rereads a message whose delivery was lost, without waiting for a takeover", async () => {
    const [stream] = await allowed(redis, "users");
    const [proxy, admin] = [await proxyTo(redis), redis.connect()];
    const { cache, follows, pending } = follow(proxy.breakwater(), admin, stream, { takeOverAfter: "1h" });
    await follows(1);
    await fill(cache, 2);
    const link = proxy.link(/xreadgroup/i);
    await expect
      .poll(async () => {
        // Holding the reply of a read that ends empty would keep the next one from being sent.
        link.release();
        link.hold("replies");
        await admin.xadd(stream, "*", "k", updated(2));
        return pending();
      })
      .toBeGreaterThan(0);
    link.cut();
    await expect.poll(() => cache.get(2)).toBeUndefined();
    await expect.poll(pending).toBe(0);
  });

  test("from another Redis acknowledges nothing while the cache's is away, and hands over when it stops", async () => {
    const [elsewhere, proxy] = [await ownRedis(), await proxyTo(redis)];
    const admin = elsewhere.connect();
    const options = { redis: elsewhere.url, takeOverAfter: "1h" };
    const first = follow(proxy.breakwater(), admin, "cdc", options);
    await first.follows(1);
    await fill(first.cache, 2);
    proxy.refuse();
    proxy.cut();
    await admin.xadd("cdc", "*", "k", updated(2));
    await expect.poll(() => first.seen.errors.length).toBeGreaterThan(1);
    await first.feed.stop();
    expect(await first.pending()).toBe(1);
    const second = follow(redis.breakwater(), admin, "cdc", options);
    await expect.poll(second.pending).toBe(0);
    expect(await second.cache.get(2)).toBeUndefined();
    proxy.accept();
  });

  test("keeps a bad message pending until it can be set aside, and blocks no other", async () => {
    const [stream] = await allowed(redis, "users");
    const admin = redis.connect();
    await admin.set(`${redis.prefix}f:feed:set-aside`, "not a stream");
    const { cache, pending, seen } = follow(redis.breakwater(), admin, stream, { takeOverAfter: 200 });
    await fill(cache, 1);
    await admin.xadd(stream, "*", "k", JSON.stringify(debezium("d", null, null, "logs")));
    await admin.xadd(stream, "*", "k", updated(1));
    await expect.poll(() => cache.get(1)).toBeUndefined();
    await expect.poll(pending).toBe(1);
    expect(seen.errors[0]).toMatchObject({ code: "SET_ASIDE_FAILED" });
    await admin.del(`${redis.prefix}f:feed:set-aside`);
    await expect.poll(pending).toBe(0);
    expect(seen.setAside).toHaveLength(1);
  });
});

describe("A feed from a Redis Stream goes on", () => {
  test("after Redis was frozen, and after it restarted empty", async () => {
    const server = await ownRedis();
    const { follows, seen } = follow(server.breakwater({ redisTimeout: 300 }), server.connect(), "cdc");
    await follows(1);
    server.freeze();
    await expect.poll(() => seen.errors[0]).toMatchObject({ code: "REDIS_UNAVAILABLE" });
    server.thaw();
    await follows(2);
    await server.restart();
    await follows(3);
  });

  test("with ioredis 5, past a dropped connection", async () => {
    const server = await ownRedis();
    const redis = new Redis5(server.url, { lazyConnect: true });
    const { follows } = follow(server.breakwater({ redis, redisTimeout: 500 }), server.connect(), "cdc");
    await follows(1);
    await server.call("CLIENT", "KILL", "TYPE", "normal");
    await follows(2);
  });

  test("after a Sentinel failover", async () => {
    const sentinel = await ownSentinel();
    const { follows } = follow(sentinel.breakwater(), sentinel.connect(), "cdc");
    await follows(1);
    await sentinel.failover("crash");
    await follows(2);
  });

  test("while its slot moves, and after a Cluster failover", async () => {
    const cluster = await ownCluster({ replicas: 1 });
    const { follows } = follow(cluster.breakwater(), cluster.connect(), "cdc");
    await follows(1);
    const move = await cluster.beginMove("cdc");
    await move.moveKeys();
    await follows(2);
    await move.finish();
    await follows(3);
    await cluster.failover("cdc", "crash");
    await follows(4);
  });
});
