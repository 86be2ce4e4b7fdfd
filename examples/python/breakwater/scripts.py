"""Calls the scripts of dist-lua/, knowing only what manifest.json says of them."""

from __future__ import annotations

import json
import secrets
from pathlib import Path
from typing import Any

from redis import Redis
from redis.exceptions import NoScriptError


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Scripts:
    def __init__(self, redis: Redis, bundle: str | Path, prefix: str = "bw:") -> None:
        """`bundle` is the dist-lua folder. `redis` must return bytes, as it does by default."""
        if redis.get_encoder().decode_responses:
            raise ValueError("Breakwater needs a Redis client without decode_responses")
        self.redis = redis
        self.prefix = prefix
        self._bundle = Path(bundle)
        manifest = json.loads((self._bundle / "manifest.json").read_bytes())
        if manifest["format"] != 1:
            raise ValueError(f"Cannot read a manifest of format {manifest['format']}")
        self._scripts = {script["name"]: script for script in manifest["scripts"]}

    def call(self, script: str, key: str | bytes, /, **named: str | bytes | float | None) -> Any:
        """One key's reply. Arguments have the manifest's names; those left out travel as ""."""
        entry = self._scripts[script]
        values = [named.pop(arg["name"], None) for arg in entry["args"]]
        if named:
            raise TypeError(f"{script} has no argument {', '.join(named)}")
        argv = ["" if value is None else int(value) if isinstance(value, bool) else value for value in values]
        reply = self._evalsha(entry, key, argv)[0]
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _evalsha(self, entry: dict[str, Any], key: str | bytes, argv: list[Any]) -> Any:
        try:
            return self.redis.evalsha(entry["sha1"], 1, key, *argv)
        except NoScriptError:
            # The script did not run. Read as bytes, since the SHA-1 covers the line ends too.
            self.redis.script_load((self._bundle / entry["file"]).read_bytes())
            return self.redis.evalsha(entry["sha1"], 1, key, *argv)
