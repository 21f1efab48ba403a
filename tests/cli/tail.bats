#!/usr/bin/env bats

load helpers
load faults

@test "tail prints the newest records, oldest first" {
  bark topic create t -c segment.bytes=1k
  seq 500 | bark produce t
  prints "$(seq 491 500)" bark tail t
  prints '498 499 500' bark tail t -n 3
  prints "$(seq 301 500)" bark tail t -200
  prints "$(seq 500)" bark tail t -n 9999
  prints '' bark tail t -n 0
  prints '499 500' bark tail t --from 498
  prints 10 bark tail t --count
  fails 2 '--from 4' bark tail t -n +5
}

@test "the count is of the whole topic" {
  seq 300 | bark produce t --partitions 3 --timestamp now
  prints '295 296 297 298 299 300' sort < <(bark tail t -n 6)
  diff <(bark replay t | tail -n 7) <(bark tail t -n 7)
}

@test "filters and tombstones do not shorten the count" {
  { seq -f 'rare:%.0f' 5 && seq -f 'common:%.0f' 20000 && echo common:; } | bark produce t -K: -Z
  prints '3 4 5' bark tail t -n 3 -k rare
  prints '7777 17777' bark tail t -n 5 --grep 7777
  prints '19999 20000' bark tail t -n 2
  prints 'common:20000 common:' bark tail t -n 2 -K:
}

@test "a follower prints a record at once, while the producer's stdin stays open" {
  bark topic create t
  background bash -c 'bark tail -f t | cat' >out
  mkfifo feed
  background bash -c 'bark produce t <feed'
  exec 7>feed
  echo one >&7
  eventually prints one cat out
  echo two >&7
  eventually prints 'one two' cat out
  exec 7>&-
  ends_with 0 "$pid"
}

@test "a follower waits for its topic, and gets each record once across rolls" {
  background bark tail -f t >out 2>err
  eventually grep -q "waiting for topic 't'" err
  bark topic create t -c segment.bytes=1k
  for number in $(seq 50); do bark produce t -v "$number"; done
  eventually prints "$(seq 50)" cat out
  (($(bark inspect t --segments --json | wc -l) > 2))
}

@test "a follower of a glob takes up new topics" {
  bark produce logs.a -v old
  background bark tail -F 'logs.*' >out
  eventually prints old cat out
  bark produce logs.b -v new
  eventually prints 'old new' cat out
}

@test "an idle follower leaves as soon as its reader does" {
  bark produce t -v one
  prints one timeout 20 bash -c 'set -o pipefail; bark tail -f t | head -1'
}

@test "several producers share a partition, and each keeps its order" {
  bark topic create t -c segment.bytes=64k
  background bark consume t -f -n 20000 >followed
  follower=$pid
  producers=()
  for name in a b c d; do
    background bark produce t --batch-size 1k < <(seq -f "$name %.0f" 5000)
    producers+=("$pid")
  done
  for each in "${producers[@]}" "$follower"; do ends_with 0 "$each"; done
  cmp followed <(bark replay t)
  for name in a b c d; do cmp <(seq -f "$name %.0f" 5000) <(grep "^$name" followed); done
}

@test "--timeout ends a quiet wait, with status 124 only if -n records did not come" {
  seq 3 | bark produce t
  prints '1 2 3' bark consume t
  prints '1 2 3' bark consume t --timeout 50ms
  prints 3 bark consume t --timeout 50ms --count
  prints '3' bark tail t -n 1 --timeout 50ms
  fails 124 'timed out after 3 of 5 records' bark consume t -n 5 --timeout 50ms
  [[ $output == $'1\n2\n3' ]]
  fails 3 "no topic 'missing'" bark consume missing --timeout 50ms
}

@test "compaction between tail's count and its read costs no record, old or new" {
  can_trace
  bark topic create t -p 3 -c cleanup.policy=compact
  for partition in 0 1 2; do seq 20 | bark produce t -p "$partition" -k "$partition"; done
  # It is stopped as it begins to count the last partition.
  background strace -o trace -P "$BARK_DIR/t-2/00000000000000000000.log" \
    -e inject=openat:signal=STOP:when=1 bark tail t -n 10 -f >out
  eventually grep -q 'stopped by SIGSTOP' trace
  bark compact t >/dev/null
  kill -CONT -- "-$pid"
  seq 101 140 | bark produce t -p 0 -k new
  eventually prints "$(seq 101 140)" grep '^1..$' out
  (($(grep -c '^20$' out) > 0))
}

@test "a large count is of the whole topic too" {
  seq 160000 | bark produce t --partitions 3
  cmp <(bark replay t | tail -n 100001) <(bark tail t -n 100001)
  prints 100001 bark tail t -n 100001 --count
}

@test "a large count is exact beside compaction too" {
  can_trace
  bark topic create t -p 3 -c cleanup.policy=compact
  seq 5000 | bark produce t -p 0 -k same --timestamp 2026-01-01
  seq 100000 | bark produce t -p 1 --timestamp 2026-01-02
  seq 10 | bark produce t -p 2 --timestamp 2026-01-03
  background strace -o trace -P "$BARK_DIR/t-2/00000000000000000000.log" \
    -e inject=openat:signal=STOP:when=1 bark tail t -n 100001 >out
  eventually grep -q 'stopped by SIGSTOP' trace
  bark compact t >/dev/null
  kill -CONT -- "-$pid"
  ends_with 0 "$pid"
  cmp <(seq 10 100000 && seq 10) out
}

@test "-n with --from gets a warning, and --from decides" {
  seq 5 | bark produce t
  fails 0 '-n has no effect with --from;' bark tail t -n 3 --from today
  [[ $output == "$(seq 5)" ]]
  fails 0 '-n has no effect with --from-beginning' bark tail t -3 --from-beginning
  run --separate-stderr bark tail t --from 3
  [[ -z $stderr ]]
}
