# produce --once
# shellcheck disable=SC2154  # run sets $stderr
load helpers
load faults
load journal

has_count() { [[ $(bark replay t --count) == "$1" ]]; }

@test "the same input is stored once, and a longer one adds only its rest" {
  seq 3 | bark produce t --once job
  seq 3 | bark produce t --idempotency-key job
  seq 5 >five
  prints $'-\t- -\t- -\t- 0\t3 0\t4' bark produce t five --once job --receipts
  prints '1 2 3 4 5' bark replay t
  prints 0=5 bark topic offsets t
  prints '' journal_files
}

@test "an ID belongs to one topic, may be any text, and cannot be empty" {
  for id in a A ../a $'a\n' "$(printf 'x%.0s' {1..5000})"; do
    bark produce t -v x --once "$id"
    bark produce t -v x --once "$id"
  done
  bark produce u -v x --once a
  prints 6 bark replay t u --count
  fails 2 'cannot be empty' bark produce t -v x --once ''
  fails 2 --brokers bark produce t -v x --once a -b localhost:1
  fails 2 --no-sync bark produce t -v x --once a --no-sync
}

@test "input that differs from the stored part is status 7, and stores nothing" {
  printf 'a:1\nb:2\n' | bark produce t -K: --once job
  for input in 'a:1\nb:3\nc:4\n' 'a:1\nc:2\n' 'b:2\na:1\n' 'a:1\n' '' 'a:1\nbad\nb:2\n'; do
    fails 7 'nothing was stored' bark produce t -K: --once job --receipts < <(printf '%b' "$input")
    prints '' echo -n "$output"
  done
  fails 7 'differs' bark produce t -K: --once job -H h=1 <<<$'a:1\nb:2'
  bark produce t -K: --once job --timestamp -1h <<<$'a:1\r\n\r\nb:2\r'
  prints '1 2' bark replay t
}

@test "after a bad line is mended, the same command goes on from it" {
  fails 4 'stored 1 record' bark produce t -K: --once job <<<$'a:1\nbad\nc:3'
  bark produce t -K: --once job <<<$'a:1\nb:2\nc:3'
  prints '1 2 3' bark replay t
}

@test "dead letters are stored once too, even if the schema has changed since" {
  echo '{"type":"object"}' | bark topic create t --schema -
  printf '{"n":1}\n[2]\n{"n":3}\n' >input
  prints $'0\t0 -\t- 0\t1' bark produce t input --once job --dead-letter dead --receipts
  echo '{"required":["other"]}' | bark topic schema t - --force
  bark produce t input --once job --dead-letter dead
  prints '{"n":1} {"n":3}' bark replay t
  prints '[2]' bark replay dead
}

@test "an expectation is tested only until it has held" {
  fails 7 'expected the next offset' bark produce t -v x --once job --expect-offset 1
  bark produce t -v x --once job --expect-offset 0
  bark produce t -v x --once job --expect-offset 0
  bark produce t -k k -v y --once keyed --expect-key-offset none
  bark produce t -k k -v y --once keyed --expect-key-offset none
  fails 7 'its newest is at offset 1' bark produce t -k k -v z --once other --expect-key-offset none
  prints 'x y' bark replay t
  prints '' journal_files
}

@test "an ID outlives its records, and expires by idempotency.retention.ms" {
  bark produce t -k k -v x --once job
  bark compact t --erase -k k --yes
  bark topic trim t --before end --yes
  bark cleanup
  bark produce t -k k -v x --once job
  prints 0 bark replay t --count
  bark topic config t idempotency.retention.ms=1
  eventually sh -c "bark cleanup && ! ls '$BARK_DIR'/.bark/topics/t/inputs/once-*"
  bark produce t -v new --once job
  prints new bark replay t
}

@test "a topic that is made again has no IDs, and a damaged ID is an error" {
  bark produce t -v x --once job
  bark topic delete t --yes
  bark produce t -v y --once job
  flip_bit "$BARK_DIR"/.bark/topics/t/inputs/once-* 20
  fails 5 'is unreadable' bark produce t -v y --once job
  prints y bark replay t
}

@test "two runs with one ID take turns, and slow input is stored as it comes" {
  mkfifo fifo
  background bark produce t fifo --once job
  exec 5>fifo
  echo 1 >&5
  eventually has_count 1
  fails 6 'still storing' bark produce t -v 1 --once job --lock-timeout 50ms
  echo 2 >&5
  kill -KILL "$pid"
  exec 5>&-
  seq 3 | bark produce t --once job
  prints '1 2 3' bark replay t
}

@test "a large input that is killed again and again is stored once, and in order" {
  skip_if_sanitized
  seq -f '%0200g' 300000 >input
  for partitions in 1 3; do
    bark topic create "t$partitions" -p "$partitions" -c segment.bytes=4m
    for delay in 0.02 0.05 0.08 0.11 0.15 0.2; do
      run timeout -s KILL "$delay" bark produce "t$partitions" input --once job
    done
    bark produce "t$partitions" input --once job
  done
  bark replay t1 | cmp - input
  bark replay t3 | LC_ALL=C sort | cmp - input
  bark inspect --verify
}

on_a_full_disk() {
  mkdir small && mount -t tmpfs -o size=3m small small
  export BARK_DIR=$PWD/small/log
  seq -f '%0100g' 20000 >input
  head -c 2M /dev/zero >small/filler
  bark produce t input --once job 2>said && exit 1
  contains "$(<said)" 'run the same command again'
  rm small/filler
  bark produce t input --once job
  bark replay t | cmp - input
}

@test "after a full disk, the same command stores the rest" {
  in_mount_namespace on_a_full_disk
}
