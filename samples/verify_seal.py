#!/usr/bin/env python3
"""Check records against a seal, as bark-seal(5) specifies, without using Bark's code.

    bark replay orders -J | verify_seal.py orders.seal

Prints a verdict for each range. Exits with 0 if all are intact, 5 if any is not, and 4 if the
input cannot be understood.
"""

import base64
import bisect
import hashlib
import json
import struct
import sys
from collections.abc import Iterable
from typing import Any

Object = dict[str, Any]


def field(text: str | None, encoding: str | None) -> bytes:
    if text is None:
        return struct.pack(">i", -1)
    data = base64.b64decode(text, validate=True) if encoding == "base64" else text.encode()
    return struct.pack(">i", len(data)) + data


def encode(record: Object) -> bytes:
    headers = record.get("headers", [])
    return b"".join(
        [
            struct.pack(">qq", record["offset"], record["ts"]),
            field(record["key"], record.get("key_encoding")),
            field(record["payload"], record.get("payload_encoding")),
            struct.pack(">i", len(headers) // 2),
            *(field(text, record.get("headers_encoding")) for text in headers),
        ]
    )


class Range:
    def __init__(self, sealed: Object) -> None:
        self.sealed = sealed
        self.digest = hashlib.sha256()
        self.records = 0

    def is_intact(self) -> bool:
        found = (self.records, self.digest.hexdigest())
        return found == (self.sealed["records"], self.sealed["sha256"])


def check(seal: Object, lines: Iterable[bytes]) -> bool:
    if seal["bark_seal"] != 1:
        raise ValueError("the seal is of an unknown version")
    partitions = {
        (topic["topic"], partition["partition"]): [Range(each) for each in partition["ranges"]]
        for topic in seal["topics"]
        for partition in topic["partitions"]
    }
    for line in lines:
        record = json.loads(line)
        ranges = partitions.get((record["topic"], record["partition"]), [])
        index = bisect.bisect(ranges, record["offset"], key=lambda each: each.sealed["end"])
        if index < len(ranges) and record["offset"] >= ranges[index].sealed["start"]:
            ranges[index].digest.update(encode(record))
            ranges[index].records += 1
    for (topic, partition), ranges in partitions.items():
        for each in ranges:
            offsets = f"offsets {each.sealed['start']} to {each.sealed['end'] - 1}"
            print(f"{topic}-{partition}: {offsets}: {'intact' if each.is_intact() else 'changed'}")
    return all(each.is_intact() for ranges in partitions.values() for each in ranges)


def main() -> int:
    if len(sys.argv) != 2:
        print("usage: bark replay TOPIC... -J | verify_seal.py SEAL", file=sys.stderr)
        return 2
    try:
        with open(sys.argv[1], "rb") as file:
            return 0 if check(json.load(file), sys.stdin.buffer) else 5
    except (OSError, ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        print(f"verify_seal.py: cannot read the seal or the records: {error!r}", file=sys.stderr)
        return 4


if __name__ == "__main__":
    sys.exit(main())
