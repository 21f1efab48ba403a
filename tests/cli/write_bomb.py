"""Prints one batch with a right CRC whose records inflate past the limit, or claim to."""

import struct
import sys
import zlib

MIB = 1 << 20


def gzip_bomb():
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)) * 600


def zstd_bomb():
    run_of_zeros = ((128 * 1024) << 3 | 2).to_bytes(3, "little") + b"\0"
    return b"\x28\xb5\x2f\xfd\x00\x38" + run_of_zeros * 16384 + b"\x01\0\0"


def lz4_bomb():
    # Independent blocks of 4 MiB. Each is one zero, a long match of it, and five more zeros.
    whole, rest = divmod(4 * MIB - 1 - 5 - 19, 255)
    block = b"\x1f\0\x01\0" + b"\xff" * whole + bytes([rest]) + b"\x50" + bytes(5)
    blocks = (struct.pack("<I", len(block)) + block) * 140
    return b"\x04\x22\x4d\x18\x60\x70\x73" + blocks + bytes(4)


def crc32c(data):
    table = list(range(256))
    for _ in range(8):
        table = [entry >> 1 ^ (0x82F63B78 if entry & 1 else 0) for entry in table]
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ byte) & 0xFF] ^ crc >> 8
    return crc ^ 0xFFFFFFFF


codec, make = {
    "gzip": (1, gzip_bomb),
    "snappy": (2, lambda: b"\xff\xff\xff\xff\x07\0\0"),
    "lz4": (3, lz4_bomb),
    "zstd": (4, zstd_bomb),
}[sys.argv[1]]
body = struct.pack(">hiqqqhii", codec, 0, 0, 0, -1, -1, -1, 1) + make()
sys.stdout.buffer.write(struct.pack(">qiibI", 0, len(body) + 9, 0, 2, crc32c(body)) + body)
