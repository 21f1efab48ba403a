"""Appends batches to a segment, as a writer that died before it updated `head`: FILE BATCH...

A BATCH is KEY:VALUE for a plain record, PRODUCER/KEY:VALUE for a transactional one, or
PRODUCER/commit or PRODUCER/abort for a marker.
"""

import struct
import sys
import time
from pathlib import Path

import crc32c

TRANSACTIONAL, CONTROL = 0x10, 0x20


def short_field(data):
    assert len(data) < 64  # so that its length is a varint of one byte
    return bytes([2 * len(data)]) + data


def append_batch(path, key, value, producer=-1, attributes=0):
    log = Path(path).read_bytes()
    at, end = 0, int(Path(path).stem)
    while at < len(log):
        base, length = struct.unpack_from(">qi", log, at)
        end = base + struct.unpack_from(">i", log, at + 23)[0] + 1
        at += 12 + length
    now = int(time.time() * 1000)
    record = short_field(bytes(3) + short_field(key) + short_field(value) + bytes(1))
    body = struct.pack(">hiqqqhii", attributes, 0, now, now, producer, 0, -1, 1) + record
    header = struct.pack(">qiibI", end, len(body) + 9, 0, 2, crc32c.crc32c(body))
    with open(path, "ab") as file:
        file.write(header + body)


def append_marker(path, producer, commits):
    append_batch(path, struct.pack(">hh", 0, commits), bytes(6), producer, TRANSACTIONAL | CONTROL)


if __name__ == "__main__":
    for word in sys.argv[2:]:
        producer, _, what = word.rpartition("/")
        if what in ("commit", "abort"):
            append_marker(sys.argv[1], int(producer), what == "commit")
        else:
            key, value = what.encode().split(b":")
            flags = TRANSACTIONAL * bool(producer)
            append_batch(sys.argv[1], key, value, int(producer or -1), flags)
