"""Runs the example client for python.test.ts: one request a line in, one reply a line out."""

import json
import sys
import threading
from pathlib import Path

from breakwater import Cache, Scripts, lock
from redis import Redis

redis = Redis.from_url(sys.argv[1])
prefix = sys.argv[2]
scripts = Scripts(redis, Path(__file__).parents[2] / "dist-lua", prefix)
printing = threading.Lock()
opened = threading.Event()
grants = []


def users(versioned=False, **options):
    version_of = (lambda user: user["version"]) if versioned else None
    return Cache(scripts, "users", ttl_ms=600_000, version_of=version_of, **options)


def get(key, loads=(None,), tags=(), gated=False, show=False, **options):
    """The loader counts itself in Redis, waits for `open` if it is gated, and returns the next of `loads`."""
    values = iter(loads)

    def loader():
        redis.incr(f"{prefix}loads")
        if gated:
            opened.wait()
        return next(values)

    value = users(**options).get_or_set(key, loader, tags)
    return repr(value) if show else value


def hold(key, **options):
    with lock(scripts, key, **options) as grant:
        grants.append(grant)
        opened.wait()
        return grant.fence


def count(key, rounds):
    """Adds to a counter in two steps, which only the lock keeps whole."""
    for _ in range(rounds):
        with lock(scripts, key, wait_ms=50_000) as grant:
            seen = int(redis.get(f"{prefix}counter") or 0)
            redis.rpush(f"{prefix}fences", grant.fence)
            redis.set(f"{prefix}counter", seen + 1)


ACTIONS = {
    "get": get,
    "set": lambda key, value, tags=(), **options: users(**options).set(key, value, tags),
    "delete": lambda key, version=None, **options: users(**options).delete(key, version),
    "deleteByTag": lambda tag: users().delete_by_tag(tag),
    "hold": hold,
    "held": lambda: [grant.held for grant in grants],
    "count": count,
    "open": opened.set,
}


def answer(id, name, args):
    try:
        reply = {"id": id, "result": ACTIONS[name](**args)}
    except Exception as error:
        reply = {"id": id, "error": repr(error)}
    with printing:
        print(json.dumps(reply), flush=True)


for line in sys.stdin.buffer:
    threading.Thread(target=answer, kwargs=json.loads(line), daemon=True).start()
