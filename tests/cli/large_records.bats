#!/usr/bin/env bats
# Merging partitions whose batches do not all fit in memory together.

load helpers

# within_memory MIB COMMAND...: fails if its resident memory has passed that.
within_memory() {
  /usr/bin/python3 -c '
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
sys.exit(status or (f"it took {peak} MiB" if peak > int(sys.argv[1]) else 0))' "$@"
}

@test "40 partitions with a 16 MiB record in each are read in 256 MiB" {
  skip_if_sanitized
  bark topic create t -p 40 -c max.message.bytes=32m
  head -c 16M /dev/zero >record
  for partition in $(seq 0 39); do
    bark produce t -p "$partition" -k "$partition" --whole -z zstd record
  done
  all=$(seq 0 39)
  prints 39 within_memory 256 bark tail t -n 1 --format '%k\n'
  prints "$all" within_memory 256 bark consume t -g g --format '%k\n'
  prints "$all" within_memory 256 bark consume t --format '%k\n' -- cat
  prints "$all" within_memory 256 bark replay t --latest --format '%k\n'
  within_memory 256 bark replay t >/dev/null
}

@test "large and small records are merged in order, each once" {
  bark topic create t -p 40 -c max.message.bytes=32m
  /usr/bin/python3 -c '
import json
for n in range(400):
    size = 2 << 20 if n % 7 == 0 else 700_000 if n % 11 == 0 else 1
    print(json.dumps({"partition": n % 40, "ts": 1767225600000 + n, "key": str(n), "payload": "x" * size}))' |
    bark produce t -J --keep-partition -z lz4 --batch-size 8m
  prints "$(seq 0 399)" bark replay t --format '%k\n'
  prints "$(seq 350 399)" bark tail t -n 50 --format '%k\n'
  prints "$(seq 0 99)" bark consume t -g g -n 100 --format '%k\n'
  prints "$(seq 100 399)" bark consume t -g g --format '%k\n'
}
