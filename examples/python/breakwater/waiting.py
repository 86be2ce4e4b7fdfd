"""What caches and locks share: waiting for a message, and renewing a lease."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from time import monotonic

from redis import Redis, RedisError


class Listener:
    """Subscribes at the first wait, so a caller that never waits takes no connection for it."""

    def __init__(self, redis: Redis, channel: str, concerns_us: Callable[[bytes], bool]) -> None:
        self._pubsub = redis.pubsub()
        self._channel = channel
        self._concerns_us = concerns_us

    def wait(self, seconds: float) -> None:
        """Returns when it is time to ask Redis again."""
        if not self._pubsub.subscribed:
            self._pubsub.subscribe(self._channel)
        until = monotonic() + seconds
        while (left := until - monotonic()) > 0:
            message = self._pubsub.get_message(timeout=left)
            # A new subscription counts as a wake-up: the real one may have been sent just before it.
            if message and (message["type"] == "subscribe" or self._concerns_us(message["data"])):
                return

    def close(self) -> None:
        self._pubsub.close()


@contextmanager
def renewing(lease_ms: int, renew: Callable[[], bool]) -> Iterator[None]:
    """Calls `renew` three times in each lease, until the block ends or it returns False."""
    done = Event()

    def run() -> None:
        while not done.wait(lease_ms / 3000):
            with suppress(RedisError):
                if not renew():
                    return

    Thread(target=run, daemon=True).start()
    try:
        yield
    finally:
        done.set()
