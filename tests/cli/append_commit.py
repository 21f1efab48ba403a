"""Appends to a segment of __consumer_offsets: FILE GROUP OFFSET [PRODUCER], or FILE end PRODUCER.

The commit is for partition 0 of orders.
"""

import struct
import sys
from pathlib import Path

import crc32c

TRANSACTIONAL, CONTROL = 0x10, 0x20


def string(text):
    return struct.pack(">h", len(text)) + text.encode()


def short_field(data):
    assert len(data) < 64  # so that its length is a varint of one byte
    return bytes([2 * len(data)]) + data


path, group, *numbers = sys.argv[1:]
if group == "end":
    producer, attributes = int(numbers[0]), TRANSACTIONAL | CONTROL
    key, value = struct.pack(">hh", 0, 1), struct.pack(">hi", 0, 0)
else:
    producer, attributes = (int(numbers[1]), TRANSACTIONAL) if numbers[1:] else (-1, 0)
    key = struct.pack(">h", 1) + string(group) + string("orders") + struct.pack(">i", 0)
    value = struct.pack(">hqi", 3, int(numbers[0]), -1) + string("") + struct.pack(">q", 1000)

log = Path(path).read_bytes()
at = end = 0
while at < len(log):
    base, length = struct.unpack_from(">qi", log, at)
    end = base + struct.unpack_from(">i", log, at + 23)[0] + 1
    at += 12 + length
record = short_field(bytes(3) + short_field(key) + short_field(value) + bytes(1))
body = struct.pack(">hiqqqhii", attributes, 0, 1000, 1000, producer, 0, -1, 1) + record
header = struct.pack(">qiibI", end, len(body) + 9, 0, 2, crc32c.crc32c(body))
Path(path).write_bytes(log + header + body)
