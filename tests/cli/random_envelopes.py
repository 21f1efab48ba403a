"""Prints envelopes of random records for three partitions. The argument is the seed."""

import base64
import json
import random
import sys

generator = random.Random(int(sys.argv[1]))
PARTS = [b"a", b'"', b"\\", b"\n", b"\r", b"\0", b"null", b'{"a":1}', "é𝄞".encode()]


def field():
    if generator.random() < 0.3:
        raw = generator.randbytes(generator.randrange(40))
    else:
        raw = b"".join(generator.choices(PARTS, k=generator.randrange(12)))
    return base64.b64encode(raw).decode()


def nullable():
    return None if generator.random() < 0.2 else field()


for _ in range(2000):
    headers = [make() for _ in range(generator.randrange(3)) for make in (field, nullable)]
    envelope = {
        "partition": generator.randrange(3),
        "ts": generator.getrandbits(generator.randrange(1, 60)),
        "headers": headers,
        "key": nullable(),
        "payload": nullable(),
    }
    for member in ("headers", "key", "payload"):
        envelope[f"{member}_encoding"] = "base64"
    print(json.dumps(envelope))
