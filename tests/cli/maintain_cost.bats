#!/usr/bin/env bats

load helpers
load faults

# The bytes of folder listings that a command reads.
listed_bytes() {
  strace -f -qq -o trace -e trace=getdents64 "$@" >/dev/null
  awk '{ n += $NF } END { print n }' trace
}

# The calls with which it asks for a file's status.
status_calls() {
  strace -f -qq -o trace -e trace=%%stat "$@" >/dev/null
  wc -l <trace
}

# two_per_segment COUNT: lines that fill that many segments of 1 KiB, each with one key twice.
two_per_segment() { awk -v n="$1" 'BEGIN { for (i = 0; i < 2 * n; i++) printf "k%d:%0400d\n", i / 2, i }'; }

# fill TOPIC SEGMENTS [OPTION...]
fill() {
  bark topic create "$1" -c segment.bytes=1k "${@:3}"
  two_per_segment "$2" | bark produce "$1" -K:
}

# in_proportion SMALL LARGE: ten times the size costs at most twenty times as much.
in_proportion() { (($1 > 0 && $2 <= 20 * $1)) || complain "the cost rose from $1 to $2"; }

@test "compaction and erasure do not list the folder for each segment that they rewrite" {
  can_trace
  fill small 15
  fill large 150
  cp -a "$BARK_DIR" other
  in_proportion "$(listed_bytes bark compact small)" "$(listed_bytes bark compact large)"
  prints 150 bark replay large --count
  in_proportion "$(listed_bytes bark -d other compact small --erase --grep '[02468]$' --yes)" \
    "$(listed_bytes bark -d other compact large --erase --grep '[02468]$' --yes)"
  prints 150 bark -d other replay large --count
}

@test "archiving, repair and trim do not list the folder for each segment" {
  can_trace
  fill small 15 -c archive.dir=cold
  fill large 150 -c archive.dir=cold
  for file in "$BARK_DIR"/*/*.log; do
    printf X | dd of="$file" bs=1 seek=100 conv=notrunc status=none
  done
  in_proportion "$(listed_bytes bark repair small)" "$(listed_bytes bark repair large)"
  in_proportion "$(listed_bytes bark cleanup small)" "$(listed_bytes bark cleanup large)"
  in_proportion "$(listed_bytes bark topic trim small --before end --yes)" \
    "$(listed_bytes bark topic trim large --before end --yes)"
}

@test "a producer's retention costs the same at each roll, whether or not it drops a segment" {
  can_trace
  two_per_segment 20 >20.txt
  two_per_segment 200 >200.txt
  for measure in listed_bytes status_calls; do
    for size in 20 200; do
      bark topic create "$measure.age$size" -c segment.bytes=1k -c retention.ms=1d
      bark topic create "$measure.size$size" -c segment.bytes=1k -c "retention.bytes=$((size / 2))k"
    done
    for limit in age size; do
      in_proportion "$("$measure" bark produce "$measure.${limit}20" -K: 20.txt)" \
        "$("$measure" bark produce "$measure.${limit}200" -K: 200.txt)"
    done
  done
  (($(bark replay status_calls.size200 --count) < 260))
}

@test "compacting again with nothing new reads no batch, and reports the same" {
  can_trace
  fill t 5
  bark compact t
  expected=$(bark compact t --dry-run --json | jq -c 'del(.passes, .bytes_after)')
  strace -f -qq -y -o trace -e trace=read,pread64 bark compact t --json >report
  lacks "$(<trace)" '.log>'
  prints "$expected" jq -c 'del(.passes, .bytes_after)' report
  rm "$BARK_DIR/t-0/bark/compacted"
  prints "$(jq -c '.passes = 1' report)" bark compact t --json
}
