"""Records, payloads and Bloom digests, as docs/protocol.md specifies them."""

from __future__ import annotations

import hashlib
import json
import re
from base64 import b64decode
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

_HEADER = re.compile(rb"1[VNT](\d{1,16}),\d{1,16}(?:,[^,|]*,([^,|]*)(?:,[^,|]*,\d{1,16})?)?\|")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_TYPES: dict[str, Callable[[Any], Any]] = {
    "undefined": lambda _: None,
    "number": float,
    "bigint": int,
    "Date": lambda ms: None if ms is None else _EPOCH + timedelta(milliseconds=ms),
    "Map": dict,
    "Set": set,
    "NullPrototype": dict,
    "Buffer": b64decode,
    "ArrayBuffer": b64decode,
    "Uint8Array": b64decode,
}


class Unreadable(ValueError):
    """A record or payload of a format that this client does not know."""


class Record(NamedTuple):
    filled_at: int
    tags: dict[str, str]
    payload: bytes


def read_record(record: bytes) -> Record:
    header = _HEADER.match(record)
    if header is None:
        raise Unreadable("not an entry of format 1")
    pairs = (pair.partition("=") for pair in (header[2] or b"").decode(errors="replace").split("&") if pair)
    tags = {unquote(name): token for name, _, token in pairs}
    return Record(int(header[1]), tags, record[header.end() :])


def label(text: str) -> str:
    """A schema or a tag's name as a record holds it: JavaScript's encodeURIComponent."""
    return quote(text, safe="!*'()")


def encode(value: Any) -> bytes:
    """Plain JSON. `None` becomes `null`, which means "not found"."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    json.loads(text, parse_int=_check_exact)
    return text.encode()


def _check_exact(digits: str) -> None:
    if abs(int(digits)) >= 2**53:
        raise ValueError(f"JavaScript would round {digits}: store it as a string")


def decode(payload: bytes) -> Any:
    try:
        if payload.startswith(b"~"):
            data, plan = json.loads(payload[1:])
            return _revive(data, plan)
        return json.loads(payload) if payload else None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise Unreadable(repr(error)) from error


def _revive(data: Any, plan: Any) -> Any:
    if plan == 0:
        return data
    if isinstance(plan, str):
        return _TYPES[plan](data)
    if isinstance(plan, dict):
        return {**data, **{field: _revive(data[field], inner) for field, inner in plan.items()}}
    if isinstance(plan[0], str):
        return _TYPES[plan[0]](_revive(data, plan[1]))
    if not isinstance(data, list) or sum(plan[::2]) != len(data) or min(plan[::2]) < 0:
        raise ValueError("the plan does not fit its array")
    plans = (inner for count, inner in zip(plan[::2], plan[1::2]) for _ in range(count))
    return [_revive(item, inner) for item, inner in zip(data, plans)]


def bloom_place(key: str) -> tuple[int, str]:
    """A key's shard in a Bloom filter, and its digest."""
    digest = hashlib.sha256(key.encode()).hexdigest()
    return int(digest[:8], 16) % 112, digest
