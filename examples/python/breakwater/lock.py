"""A fair lock with a fence."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from time import monotonic

from redis import RedisError

from .scripts import Scripts, new_token
from .waiting import Listener, renewing


@dataclass
class Lock:
    fence: int
    """Higher with every grant. Have the database refuse a write that carries a lower one."""
    trusted_until: float

    @property
    def held(self) -> bool:
        """False once the lease may have ended."""
        return monotonic() < self.trusted_until


@contextmanager
def lock(scripts: Scripts, key: str, *, ttl_ms: int = 10_000, wait_ms: int = 10_000) -> Iterator[Lock]:
    """Holds and renews the lock for the length of the block. Raises TimeoutError if others keep it."""
    name, channel, owner = f"{scripts.prefix}l:{key}", f"{scripts.prefix}locks", new_token()

    def lease_end() -> float:
        # Taken before the call is sent, with room for clock drift, since Redis counts from later.
        return monotonic() + 0.99 * ttl_ms / 1000

    def our_turn(message: bytes) -> bool:
        return message == f"call {name}".encode() or message.split(b" ")[2:3] == [owner.encode()]

    def acquire() -> Lock:
        deadline, ticket = monotonic() + wait_ms / 1000, None
        with closing(Listener(scripts.redis, channel, our_turn)) as listener:
            while True:
                until = lease_end()
                verdict, *rest = scripts.call(
                    "lock.acquire",
                    name,
                    owner=owner,
                    ticket=ticket,
                    ttl=ttl_ms,
                    queue=wait_ms > 0,
                    channel=channel,
                )
                if verdict == b"acquired":
                    return Lock(rest[0], until)
                if verdict in (b"full", b"unreadable"):
                    raise RuntimeError(f"The lock {name} is {verdict.decode()}")
                if verdict == b"busy" or monotonic() >= deadline:
                    raise TimeoutError(f"The lock {name} was not free within {wait_ms} ms")
                ticket, ask_again_in = rest
                listener.wait(min(ask_again_in / 1000, deadline - monotonic()))

    def extend() -> bool:
        until = lease_end()
        extended = (
            scripts.call("lock.extend", name, owner=owner, fence=grant.fence, ttl=ttl_ms) == b"extended"
        )
        grant.trusted_until = until if extended and grant.held else 0
        return grant.held

    try:
        grant = acquire()
        try:
            with renewing(ttl_ms, extend):
                yield grant
        finally:
            grant.trusted_until = 0
    finally:
        # Also after giving up: this leaves the queue, and frees a turn that raced the timeout.
        with suppress(RedisError):
            scripts.call("lock.release", name, owner=owner, channel=channel)
