"""Fifty threads ask for one missing user, and the database is asked once."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from redis import Redis

from breakwater import Cache, Scripts, lock

redis = Redis.from_url(os.environ.get("REDIS_URL", "redis://127.0.0.1:6379"), socket_timeout=5)
scripts = Scripts(redis, Path(__file__).resolve().parents[2] / "dist-lua", prefix="demo:")
users: Cache[dict[str, str]] = Cache(scripts, "users", ttl_ms=60_000)
queries: list[int] = []


def find_user() -> dict[str, str]:
    queries.append(42)
    time.sleep(0.1)
    return {"name": "Ada"}


users.delete(42)
with ThreadPoolExecutor(50) as pool:
    answers = list(pool.map(lambda _: users.get_or_set(42, find_user, tags=["staff"]), range(50)))
print(f"answers: {len(answers)}, queries: {len(queries)}, value: {answers[0]}")

users.delete_by_tag("staff")
users.get_or_set(42, find_user, tags=["staff"])
print(f"queries after deleting the tag: {len(queries)}")

with lock(scripts, "nightly-report") as report:
    print(f"lock held: {report.held}, fence: {report.fence}")
