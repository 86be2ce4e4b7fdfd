// Uses all three entry points on one instance, with the application's own ioredis.
import { Redis } from "ioredis";
import { createBreakwater } from "redis-breakwater";
import { followChanges } from "redis-breakwater/changes";
import { instrument } from "redis-breakwater/otel";

async function main() {
  const bw = createBreakwater({
    redis: new Redis(process.env.REDIS_URL, { lazyConnect: true }),
    redisTimeout: "10s",
  });
  instrument(bw);
  const users = bw.cache("people", { ttl: "1m" });
  const loaded = await bw.withLock("job", () => users.getOrSet(1, () => "Ada"));
  const cached = await users.get(1);
  const change = { database: "shop", table: "users", type: "DELETE", isDdl: false, data: [{ id: "1" }] };
  const tables = { users: { cache: users, key: "id" } };
  await followChanges(bw, { name: "shop", source: [JSON.stringify(change)], tables }).done;
  console.log(loaded, cached, await users.get(1));
  await bw.close();
}

main();
