"""Prints the records of .log files as kafka-python decodes them. Fails on a bad CRC."""

import json
import sys

from kafka.record import MemoryRecords


def text(data):
    return None if data is None else bytes(data).decode()


for name in sys.argv[1:]:
    with open(name, "rb") as file:
        content = file.read()
    batches = MemoryRecords(content)
    while batches.has_next():
        batch = batches.next_batch()
        assert batch.validate_crc(), f"{name}: bad CRC"
        for record in batch:
            headers = [part for key, value in record.headers for part in (key, text(value))]
            row = [record.offset, record.timestamp, text(record.key), text(record.value), headers]
            print(json.dumps(row, separators=(",", ":")))
    assert batches.valid_bytes() == len(content), f"{name}: bytes after the last batch"
