"""Runs dist-lua/vectors.json against the example client, on the server at REDIS_URL and under PREFIX."""

import json
import os
import re
import unittest
from datetime import datetime
from pathlib import Path

from breakwater import Scripts
from breakwater.formats import Unreadable, bloom_place, decode, label, read_record
from redis import Redis, ResponseError

BUNDLE = Path(__file__).parents[2] / "dist-lua"
PREFIX = os.environ["PREFIX"]
VECTORS = json.loads((BUNDLE / "vectors.json").read_bytes())
TYPES = {
    "undefined": lambda _: None,
    "number": float,
    "bigint": int,
    "Date": lambda iso: datetime.fromisoformat(iso.replace("Z", "+00:00")),
    "Buffer": bytes.fromhex,
    "Map": dict,
    "Set": set,
}
scripts = Scripts(Redis.from_url(os.environ["REDIS_URL"]), BUNDLE, PREFIX)


def typed(fields):
    return TYPES[fields["$type"]](fields["value"]) if "$type" in fields else fields


class Vectors(unittest.TestCase):
    def test_records(self):
        for vector in VECTORS["records"]:
            with self.subTest(vector["text"]):
                # This client leaves leases and writers to the scripts, and must not take them for entries.
                if "entry" not in vector:
                    self.assertRaises(Unreadable, read_record, vector["text"].encode())
                    continue
                record, entry = read_record(vector["text"].encode()), vector["entry"]
                tags = "&".join(f"{label(name)}={token}" for name, token in record.tags.items())
                self.assertEqual(
                    (record.filled_at, tags, record.payload.decode()),
                    (entry["filledAt"], entry["tags"], entry["payload"]),
                )

    def test_payloads(self):
        for vector in json.loads(json.dumps(VECTORS["payloads"]), object_hook=typed):
            with self.subTest(vector["payload"]):
                if vector.get("unreadable"):
                    self.assertRaises(Unreadable, decode, vector["payload"].encode())
                else:
                    self.assertEqual(repr(decode(vector["payload"].encode())), repr(vector["value"]))

    def test_labels(self):
        for vector in VECTORS["labels"]:
            self.assertEqual(label(vector["text"]), vector["label"])

    def test_copies(self):
        for vector in VECTORS["copies"]["keys"]:
            names = scripts.call("copy.names", vector["home"], prefix=vector["prefix"], count=128)
            self.assertEqual(names[vector["index"]].decode(), vector["key"])

    def test_bloom(self):
        for vector in VECTORS["bloom"]:
            self.assertEqual(bloom_place(vector["key"]), (vector["shard"], vector["digest"]))

    def test_versions(self):
        def write(version):
            settings = {"channel": f"{PREFIX}e:v", "jitter": 0, "notFoundTtl": 0, "staleFor": 0}
            return scripts.call(
                "entry.set", f"{PREFIX}e:v:1", payload="1", ttl=60_000, version=version, **settings
            )

        versions = [int(text) for text in VECTORS["versions"]["ascending"]]
        self.assertEqual({write(version) for version in versions}, {b"stored"})
        self.assertEqual({write(version) for version in versions}, {b"not-newer"})
        for text in VECTORS["versions"]["refused"]:
            self.assertRaisesRegex(ResponseError, "BADARG", write, text)

    def test_sequences(self):
        for number, sequence in enumerate(VECTORS["sequences"]):
            with self.subTest(sequence["title"]):
                saved = {}
                for step in json.loads(json.dumps(sequence["steps"]).replace("bw:", f"{PREFIX}{number}:")):
                    args = {
                        name: saved[arg["use"]] if isinstance(arg, dict) else arg
                        for name, arg in step["args"].items()
                    }
                    if "error" in step:
                        with self.assertRaisesRegex(ResponseError, re.escape(step["error"])):
                            scripts.call(step["script"], step["key"], **args)
                    else:
                        self.match(scripts.call(step["script"], step["key"], **args), step["reply"], saved)

    def match(self, reply, pattern, saved):
        reply = reply.decode() if isinstance(reply, bytes) else reply
        if isinstance(pattern, list):
            for item, inner in zip(reply, pattern, strict=True):
                self.match(item, inner, saved)
        elif not isinstance(pattern, dict):
            self.assertEqual(reply, pattern)
        elif "use" in pattern:
            self.assertEqual(reply, saved[pattern["use"]])
        else:
            self.assertRegex(str(reply), f"^(?:{pattern['like']})$")
            saved[pattern.get("as")] = reply


unittest.main()
