"""Changes a log for a test: flip FILE BYTE, edit FILE OLD NEW, or old-format FILE."""

import struct
import sys
import zlib
from pathlib import Path

import crc32c

action, path, *rest = sys.argv[1:]
data = bytearray(Path(path).read_bytes())
if action == "flip":
    data[int(rest[0])] ^= 0x10
elif action == "edit":  # to text of the same length, with every CRC made good again
    assert rest[0].encode() in data
    data = data.replace(rest[0].encode(), rest[1].encode(), 1)
    at = 0
    while at < len(data):
        end = at + 12 + struct.unpack_from(">i", data, at + 8)[0]
        struct.pack_into(">I", data, at + 17, crc32c.crc32c(bytes(data[at + 21 : end])))
        at = end
else:
    message = struct.pack(">bbqii", 1, 0, 1000, -1, 1) + b"v"
    data = struct.pack(">qiI", 0, len(message) + 4, zlib.crc32(message)) + message
Path(path).write_bytes(data)
