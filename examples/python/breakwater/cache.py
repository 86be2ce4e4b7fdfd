"""A cache that loads each missing key once, across every process and language."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import KW_ONLY, dataclass
from time import monotonic, sleep
from typing import Any, Generic, TypeVar

from redis import RedisError

from .formats import Unreadable, bloom_place, decode, encode, label, read_record
from .scripts import Scripts, new_token
from .waiting import Listener, renewing

V = TypeVar("V")


@dataclass
class Cache(Generic[V]):
    """Give `schema`, `copies`, `bloom` and `version_of` as the cache's other users do."""

    scripts: Scripts
    name: str
    _: KW_ONLY
    ttl_ms: int
    jitter: float = 0.1
    not_found_ttl_ms: int = 30_000
    load_timeout_ms: int = 10_000
    lease_ms: int = 2_500
    poll_ms: int = 250
    schema: str = ""
    copies: int = 1
    bloom: str | None = None
    version_of: Callable[[V], int] | None = None
    not_before: int = 0

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", self.name):
            raise ValueError(f"A cache's name takes letters, digits, _, . and -, not {self.name!r}")
        self._channel = f"{self.scripts.prefix}e:{self.name}"

    def get_or_set(
        self, key: str | int, loader: Callable[[], V | None], tags: Sequence[str] = ()
    ) -> V | None:
        """The cached value, or what `loader` returns. `None` means "not found", and is cached too."""
        entry, lease, ignore = self._entry(key), new_token(), None
        deadline = monotonic() + self.load_timeout_ms / 1000
        listener = Listener(self.scripts.redis, f"{self._channel}:wake", lambda text: text == entry.encode())
        with closing(listener):
            while (left := deadline - monotonic()) > 0:
                verdict, *rest = self._claim(entry, lease, ignore)
                if verdict in (b"load", b"repair"):
                    listener.close()
                    return self._load(entry, lease, loader, tags, deadline)
                if verdict in (b"wait", b"writing"):
                    listener.wait(min(left, self.poll_ms / 1000, rest[3] / 1000 if rest else left))
                    continue
                record = read_record(rest[0])
                # Asking for a tag that was deleted makes a new token, which cannot match.
                if all(self._token(tag, 1) == token for tag, token in record.tags.items()):
                    with suppress(Unreadable):
                        value: V | None = decode(record.payload)
                        return value
                ignore = record.filled_at
        raise TimeoutError(f"{entry} was not loaded or written within {self.load_timeout_ms} ms")

    def set(self, key: str | int, value: V | None, tags: Sequence[str] = ()) -> bool:
        """Whether the value was stored: with `version_of`, only a newer one is."""
        reply = self.scripts.call(
            "entry.set", self._entry(key), tags=self._tags(tags), **self._storing(value)
        )
        self._after_change(key)
        return bool(reply == b"stored")

    def delete(self, key: str | int, version: int | None = None) -> None:
        self.scripts.call("entry.delete", self._entry(key), channel=self._channel, version=version)
        self._after_change(key)

    def delete_by_tag(self, tag: str) -> None:
        self.scripts.call("tag.delete", self._tag_key(tag), channel=self._channel)

    def _claim(self, entry: str, lease: str, ignore: int | None) -> Any:
        return self.scripts.call(
            "entry.getOrClaim",
            entry,
            lease=lease,
            ignore=ignore,
            leaseFor=self.lease_ms,
            schema=label(self.schema),
            staleWhileRevalidate=0,
            staleIfError=0,
            refreshAhead=0,
            notBefore=self.not_before,
        )

    def _load(
        self, entry: str, lease: str, loader: Callable[[], V | None], tags: Sequence[str], deadline: float
    ) -> V | None:
        def call(script: str, **named: Any) -> Any:
            return self.scripts.call(script, entry, lease=lease, **named)

        def renew() -> bool:
            return monotonic() < deadline and call("entry.renew", leaseFor=self.lease_ms) == b"renewed"

        try:
            with renewing(self.lease_ms, renew):
                while monotonic() < deadline:
                    # Read before the load, so that a tag deleted during it voids the value.
                    tokens = self._tags(tags)
                    storing = self._storing(loader())
                    if call("entry.fill", tags=tokens, notBefore=self.not_before, **storing) != b"older":
                        # Decoded, so that a miss returns just what a hit will.
                        value: V | None = decode(storing["payload"])
                        return value
                    sleep(self.poll_ms / 1000)
            raise TimeoutError(f"The loader of {entry} keeps returning an old version")
        except BaseException:
            with suppress(RedisError):
                call("entry.abandon", channel=self._channel, backOff=1000)
            raise

    def _storing(self, value: V | None) -> dict[str, Any]:
        return {
            "payload": encode(value),
            "version": self.version_of(value) if self.version_of and value is not None else None,
            "ttl": self.ttl_ms,
            "channel": self._channel,
            "schema": label(self.schema),
            "jitter": self.jitter,
            "notFoundTtl": self.not_found_ttl_ms,
            "staleFor": 0,
        }

    def _after_change(self, key: str | int) -> None:
        call, prefix = self.scripts.call, self.scripts.prefix
        if self.copies > 1:
            for copy in call("copy.names", self._entry(key), prefix=prefix, count=self.copies):
                call("copy.drop", copy)
        if self.bloom:
            shard, digest = bloom_place(str(key))
            call("bloom.add", f"{prefix}b:{self.bloom}:{shard}", digests=digest)

    def _tags(self, tags: Sequence[str]) -> str:
        if isinstance(tags, str):
            raise TypeError(f"tags must be a list, such as [{tags!r}]")
        return "&".join(
            f"{label(tag)}={self._token(tag, self.load_timeout_ms + self.ttl_ms)}" for tag in tags
        )

    def _token(self, tag: str, keep_for: int) -> str:
        token: bytes = self.scripts.call(
            "tag.ensure",
            self._tag_key(tag),
            candidate=new_token(),
            keepFor=keep_for,
            notBefore=self.not_before,
        )
        return token.decode()

    def _tag_key(self, tag: str) -> str:
        return f"{self.scripts.prefix}t:{self.name}:{tag}"

    def _entry(self, key: str | int) -> str:
        if isinstance(key, bool) or not isinstance(key, (str, int)) or key == "":
            raise ValueError(f"A key is an integer or a string that is not empty, not {key!r}")
        return f"{self._channel}:{key}"
