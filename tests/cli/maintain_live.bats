#!/usr/bin/env bats
# Maintenance beside other processes, and beside a person at a terminal.

load helpers
load faults

# rows FIRST LAST: each number, under one of fifty keys.
rows() { seq "$1" "$2" | awk '{ print $1 % 50 ":" $1 }'; }

# Starts a replay of t that has printed its first line, and blocks on a pipe that descriptor 4 reads.
stall_reader() {
  mkfifo stalled
  background sh -c 'exec bark replay t >stalled 2>complaint'
  exec 4<stalled
  read -r _ <&4
}

# About 3 MB in many segments: far more than a pipe and a reader's buffers hold.
fill_for_stalling() {
  bark topic create t -c segment.bytes=256k
  seq 3000 | awk '{ printf "%d:%d %01000d\n", $1 % 50, $1, 0 }' | bark produce t -K:
}

@test "two compactions that race leave the table, and count each removal once" {
  bark topic create t -p 2 -c segment.bytes=4k
  { rows 1 3000 && echo 0:; } | bark produce t -K: -Z
  for n in 1 2; do background bark compact t --drop-tombstones --json >"report.$n"; done
  for racer in "${background_pids[@]}"; do ends_with 0 "$racer"; done
  prints 2952 jq -s 'map(.removed) | add' report.1 report.2
  bark replay t -K: | sort -t: -nk2 | cmp - <(rows 2951 2999)
  bark inspect t --verify
}

@test "retention does not wait for a stalled reader, which then reports the gap" {
  fill_for_stalling
  stall_reader
  bark topic config t retention.bytes=1k
  bark cleanup --lock-timeout 0
  cut -d' ' -f1 <&4 >rest
  ends_with 3 "$pid"
  contains "$(<complaint)" 'is gone; the valid range is'
  contains "$(<complaint)" --skip-missing
  seq 2 "$(tail -n 1 rest)" | cmp - rest
}

@test "compaction does not wait for a stalled reader, which goes on in order to every survivor" {
  fill_for_stalling
  stall_reader
  bark compact t --lock-timeout 0
  cut -d' ' -f1 <&4 >rest
  ends_with 0 "$pid"
  sort -nuc rest
  (($(wc -l <rest) < 2999))
  tail -n 50 rest | cmp - <(seq 2951 3000)
}

@test "a table that retention overtakes goes on with --skip-missing" {
  can_trace
  fill_for_stalling
  background strace -o trace -P "$(segment 0)" -e inject=pread64:signal=STOP:when=1 \
    bark replay t --latest --skip-missing --format '%o\n' >table 2>complaint
  eventually grep -q 'stopped by SIGSTOP' trace
  bark topic trim t --before 2990 --yes
  kill -CONT -- "-$pid"
  ends_with 0 "$pid"
  contains "$(<complaint)" 'were skipped'
  seq 2990 2999 | cmp - table
}

@test "a delete that times out says that the topic is gone, and can be finished" {
  bark produce t -v one
  fails 6 "topic 't' is deleted, but" flock "$BARK_DIR/t-0/bark/maintain.lock" \
    bark topic delete t --yes --lock-timeout 0
  bark topic delete t --yes
  [[ ! -e $BARK_DIR/t-0 ]]
}

@test "verify raises no false alarm beside compaction, retention and archiving" {
  bark topic create t -c segment.bytes=1k -c cleanup.policy=compact,delete -c retention.bytes=8k
  bark topic create u -c segment.bytes=1k -c archive.dir=cold -c retention.bytes=8k
  rows 1 400 >input
  background sh -ec 'until [ -e enough ]; do bark inspect --verify; echo >>passes; done' >found 2>&1
  eventually test -s passes
  for _ in {1..3}; do
    bark produce t -K: input
    bark produce u input
    bark compact t >/dev/null
    bark produce t -K: input
    bark cleanup
  done
  touch enough
  ends_with 0 "$pid" || complain "$(<found)"
  prints '' cat found
}

@test "a producer that is already running obeys a new schema" {
  bark topic create t
  mkfifo input
  exec 4<>input
  background bark produce t --receipts input >receipts 2>complaint 4>&-
  echo 1 >&4
  eventually test -s receipts
  bark topic schema t - <<<'{"type":"integer"}'
  printf '2\n"x"\n3\n' >&4
  ends_with 4 "$pid"
  contains "$(<complaint)" 'input:3: '
  prints '1 2' bark replay t
}

# asks 'words' COMMAND...: on a terminal, it changes nothing until the answer is yes.
asks() {
  local before
  before=$(bark replay t)
  TYPED=$'\n' run -1 on_terminal "${@:2}"
  contains "$output" "$1"
  prints "$before" bark replay t
  TYPED=$'y\n' on_terminal "${@:2}"
}

@test "on a terminal, compact, erase, trim and delete ask first" {
  printf 'a:1\na:2\nb:3\nc:4\n' | bark produce t -K:
  asks "newest record of each key in 't'?" bark compact t
  prints '2 3 4' bark replay t
  asks "erase 1 record of 't'?" bark compact t --erase -k b
  prints '2 4' bark replay t
  asks "drop 1 record of 't'?" bark topic trim t --before 3
  prints 4 bark replay t
  asks "delete topic 't' and its 1 record?" bark topic delete t
  prints '' bark topic list
}
