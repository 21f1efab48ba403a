#!/usr/bin/env bats
# --expect-offset and --expect-key-offset, on topics that are missing or have grown.

load helpers

keys=(ada bob cy dee eve flo)

@test "a key is found in the partition that it had before topic alter" {
  for key in "${keys[@]}"; do bark produce u -k "$key" -v 1; done
  bark topic alter u -p 8
  offset=0
  for key in "${keys[@]}"; do
    fails 7 "its newest is at offset $offset" bark produce u -k "$key" -v 2 --expect-key-offset none
    receipt=$(bark produce u -k "$key" -v 2 --expect-key-offset "$offset" --receipts)
    prints "$receipt" bark tail u -k "$key" -n 1 --format '%p\t%o\n'
    fails 7 'its newest is at' bark produce u -k "$key" -v 3 --expect-key-offset "$offset"
    prints '1 2' bark replay u -k "$key"
    offset=$((offset + 1))
  done
  bark produce u -k new -v 1 --expect-key-offset none
}

@test "a key's newest record counts, wherever each number of partitions has put it" {
  bark topic create u
  for count in 2 3 4 6 8; do
    bark topic alter u -p "$count"
    for key in "${keys[@]}"; do
      bark produce u -k "$key" -v plain --receipts | cut -f2 >"$key.offset"
    done
  done
  bark topic alter u -p 12
  for key in "${keys[@]}"; do
    bark produce u -k "$key" -v checked --expect-key-offset "$(<"$key.offset")"
  done
}

@test "a promoted mirror, which does not know how its source grew, finds the key too" {
  bark produce u -k ada -v 1
  bark topic alter u -p 8
  bark mirror u --to copy
  bark -d copy topic config u mirror.source=
  fails 7 'its newest is at offset 0' bark -d copy produce u -k ada -v 2 --expect-key-offset none
}

@test "with -p, only that partition is searched" {
  bark topic create u -p 2
  bark produce u -k ada -v 1 -p 0
  bark produce u -k ada -v 2 -p 1 --expect-key-offset none
  fails 7 'its newest' bark produce u -k ada -v 3 -p 0 --expect-key-offset none
}

@test "a producer that was waiting for input sees partitions that were added meanwhile" {
  bark topic create u
  mkfifo input
  background bark produce u -k ada --expect-key-offset none input
  exec 4>input
  seq 100000 >&4 # more than a pipe holds, so the producer has placed some of it
  bark topic alter u -p 8
  bark produce u -k ada -v quick --expect-key-offset none
  exec 4>&-
  ends_with 7 "$pid"
}

@test "an expectation that fails creates no topic, and one that holds does" {
  fails 7 'but it is 0' bark produce a -v 1 --expect-offset 5
  fails 7 'it has none' bark produce a -k ada -v 1 --expect-key-offset 0
  [[ ! -e $BARK_DIR ]]
  bark produce a -v 1 --expect-offset 0
  bark produce b -k ada -v 1 --expect-key-offset none
  prints 'a b' bark topic list
}
