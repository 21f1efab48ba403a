#!/usr/bin/env bats

load helpers
load faults

# age_files TOPIC WHEN
age_files() { touch -d "$2" "$BARK_DIR/$1"-0/*.log; }

park_an_old_record() {
  bark produce t -k job -v old --timestamp 2020-01-01
  bark consume t -g g --dead-letter d --retries 0 -- false 2>warnings
}

@test "a dead letter is kept from when it was dead-lettered, and keeps its own time" {
  bark topic create d -c retention.ms=7d -c compression.type=zstd
  park_an_old_record
  lacks "$(<warnings)" 'may be dropped'
  bark cleanup
  prints 'old 1577836800000' bark replay d --format '%s %T\n'
  age_files d '6 days ago'
  contains "$(bark cleanup d --dry-run)" '6d old, within retention.ms'
  age_files d '8 days ago'
  bark cleanup
  prints 0 bark replay d --count
}

@test "a dead letter from pipe or produce is kept too, also by a producer's retention" {
  bark topic create d -c retention.ms=7d -c segment.bytes=1k
  bark produce t -v old --timestamp 2020-01-01
  bark pipe t u -g p --dead-letter d --retries 0 -- false
  seq 100 | bark produce v --key-field id --timestamp 2020-01-01 --dead-letter d
  (($(find "$BARK_DIR/d-0" -name '*.log' | wc -l) > 2))
  bark cleanup
  prints 101 bark replay d --count
}

@test "a dead letter is still kept after compaction, archiving, a copy and a mirror" {
  bark topic create d -c retention.ms=7d
  bark produce d -k job -v earlier
  park_an_old_record
  bark compact d
  bark mirror d --to standby
  cp -r "$BARK_DIR" copy
  bark topic config d archive.dir=cold local.retention.ms=0
  for directory in "$BARK_DIR" standby copy; do
    bark -d "$directory" cleanup
    bark -d "$directory" cleanup
    prints old bark -d "$directory" replay d
  done
  grep -rq old cold
}

@test "an old record that only mentions the header of a dead letter expires" {
  bark topic create t -c retention.ms=7d
  bark produce t -v bark.error -H note=bark.error --timestamp 2020-01-01
  bark cleanup
  prints 0 bark replay t --count
}

@test "segments that were written while the clock was ahead are as old as the next one" {
  bark topic create t -c retention.ms=1d -c segment.bytes=1k
  seq 500 | bark produce t --timestamp 2100-01-01
  files=("$BARK_DIR"/t-0/*.log)
  touch -d '1 year' "${files[@]:0:2}"
  bark cleanup
  prints 500 bark replay t --count
  touch -d '2 days ago' "${files[@]:2}"
  cp -a "$BARK_DIR" other
  bark cleanup
  prints 0 bark replay t --count
  seq 500 | bark -d other produce t
  (($(bark -d other replay t --count) < 700))
}

@test "cleanup closes an idle segment that was written while the clock was ahead" {
  bark topic create t -c retention.ms=1d
  bark produce t -v late --timestamp 2100-01-01
  age_files t '1 year'
  contains "$(bark cleanup --json)" 'clock was ahead'
  prints late bark replay t
  touch -d '2 days ago' "$BARK_DIR/t-0/00000000000000000001.log"
  bark cleanup
  prints 0 bark replay t --count
}

# Starts the command, lets it wait for a lock of topic b, and deletes topic c meanwhile.
delete_c_under() {
  local name
  for name in a b c d; do
    bark topic create "$name" -c retention.ms=0
    bark produce "$name" -v one 2>/dev/null
  done
  exec 8<>"$BARK_DIR/b-0/bark/maintain.lock"
  flock 8
  background "$@" 2>errors
  eventually prints 0 bark replay a --count
  bark topic delete c --yes
  flock --unlock 8
}

@test "a topic that is deleted under a bare cleanup gets a note, and the others go on" {
  delete_c_under bark cleanup
  ends_with 0 "$pid"
  contains "$(<errors)" "'c' was deleted"
  prints 0 bark replay d --count
}

@test "a topic that a glob chose and that is deleted during cleanup gets a note" {
  delete_c_under bark cleanup '[a-d]'
  ends_with 0 "$pid"
  prints 0 bark replay d --count
}

@test "a deleted topic that cleanup was given by name is a failure" {
  delete_c_under bark cleanup a b c d
  ends_with 3 "$pid"
  prints 0 bark replay d --count
}

# frees_a_full_disk COMMAND...: runs it on a copy of the log, on a tmpfs with no room left.
frees_a_full_disk() {
  set -e
  mount -t tmpfs -o size=8m small disk
  mkdir disk/log
  cp -a "$BARK_DIR"/{.bark,t-0} disk/log
  cat /dev/zero >disk/ballast 2>/dev/null || true
  "$@" -d disk/log
  bark produce t -v after -d disk/log
  bark replay t --count -d disk/log
}

@test "cleanup and trim free a full disk after a pipe from many partitions" {
  mkdir disk
  unshare -Urm mount -t tmpfs small disk 2>/dev/null || cannot_run 'it needs permission to mount'
  bark topic create source --partitions 400
  bark topic create t -c segment.bytes=64k
  seq 400 | jq -c '{partition: (. - 1), payload: "piped"}' | bark produce source -J
  bark pipe source t -g p
  bark produce t -v "$(printf %060000d 0)"
  bark topic config t retention.bytes=50k
  export -f frees_a_full_disk
  prints 2 unshare -Urm bash -c 'frees_a_full_disk bark cleanup t'
  prints 2 unshare -Urm bash -c 'frees_a_full_disk bark topic trim t --before 400 --yes'
}

@test "a trim to the end that is killed at any sync needs no repair after a cleanup" {
  can_trace
  seq 5 | bark produce t
  mv "$BARK_DIR" original
  for ((call = 1; ; call++)); do
    rm -rf "$BARK_DIR"
    cp -a original "$BARK_DIR"
    inject "fdatasync:signal=KILL:when=$call" bark topic trim t --before end --yes && break
    bark cleanup
    bark inspect t --verify
    prints $'0\t5' bark produce t -v next --receipts
  done
  ((call > 5))
}

@test "a cleanup that is killed while it rebuilds a summary leaves none that is half written" {
  can_trace
  bark topic create t -c segment.bytes=1k
  seq 500 | bark produce t
  local summary=$BARK_DIR/t-0/bark/00000000000000000000.summary
  mv "$summary" whole
  run ! inject pwrite64:signal=KILL:when=1 bark cleanup
  [[ ! -e $summary ]]
  bark cleanup
  cmp whole "$summary"
  prints '' find "$BARK_DIR" -name '*.draft'
}
