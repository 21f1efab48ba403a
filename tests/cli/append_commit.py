"""Appends to a segment of __consumer_offsets: FILE GROUP OFFSET [PRODUCER], or FILE end PRODUCER.

The commit is for partition 0 of orders.
"""

import struct
import sys

from append_batches import TRANSACTIONAL, append_batch, append_marker


def string(text):
    return struct.pack(">h", len(text)) + text.encode()


path, group, *numbers = sys.argv[1:]
if group == "end":
    append_marker(path, int(numbers[0]), commits=True)
else:
    producer, attributes = (int(numbers[1]), TRANSACTIONAL) if numbers[1:] else (-1, 0)
    key = struct.pack(">h", 1) + string(group) + string("orders") + struct.pack(">i", 0)
    value = struct.pack(">hqi", 3, int(numbers[0]), -1) + string("") + struct.pack(">q", 1000)
    append_batch(path, key, value, producer, attributes)
