#!/usr/bin/env bats
# The resume point that a failed produce reports.

load helpers

# hold_lock PARTITION: until the test ends, or `release_lock`.
hold_lock() {
  exec 7>>"$BARK_DIR/$1/bark/append.lock"
  flock 7
}
release_lock() { exec 7>&-; }

# The message names the first of the input's numbers that t lacks, and counts those after it that t
# has. Each number is on the line of that number.
message_fits_log() {
  local first later
  bark replay t | sort >stored
  first=$(seq "$1" | sort | comm -23 - stored | sort -n | head -n 1)
  later=$(($(wc -l <stored) - first + 1))
  contains "$stderr" "go on from line $first of "
  if ((later == 0)); then lacks "$stderr" 'after it'; else contains "$stderr" ", but $later record"; fi
}

@test "with one partition locked, the message names the line to resume from and counts the later records" {
  bark topic create t -p 2
  hold_lock t-1
  # The key a goes to partition 0, and d to 1.
  printf '%s\n' a:1 d:2 a:3 d:4 a:5 >in
  fails 6 'stored 3 records; go on from line 2 of in, but 2 records after it were stored too' \
    bark produce t in -K: --lock-timeout 100ms
  prints '1 3 5' bark replay t
}

@test "the line is right for records that are spread, in one batch or many, synced or not" {
  for options in '10' '200000 --batch-size 4k' '200000 --batch-size 4k --no-sync -z lz4'; do
    read -r count options <<<"$options"
    rm -rf "$BARK_DIR"
    bark topic create t -p 3
    hold_lock t-1
    seq "$count" >in
    # shellcheck disable=SC2086  # several options
    fails 6 'cannot lock' bark produce t in --lock-timeout 100ms $options
    message_fits_log "$count"
    release_lock
  done
}

@test "a full file gives the line after the last that was stored" {
  seq 100000 >in
  fails 1 'File too large' bash -c 'ulimit -f 64; bark produce t in --batch-size 4k'
  message_fits_log 100000
}

@test "the resume point names its file, and counts blank and skipped lines" {
  bark topic create t -p 2
  hold_lock t-1
  echo a:1 >first
  printf 'a:2\n\nbad\nd:3\n' >second
  echo a:4 >third
  fails 6 'go on from line 4 of second, but 1 record after it was stored too' \
    bark produce t first second third -K: --on-error skip --lock-timeout 100ms
}

@test "input that is not in lines is counted in its own units" {
  bark topic create t -p 2
  hold_lock t-1
  failing() { fails 6 "go on from $1" bark produce t --lock-timeout 100ms "${@:2}"; }
  failing 'value 2, but 1 record' -K: -v a:1 -v d:2 -v a:3
  failing 'record 3 of stdin' -K: -D, < <(printf a:1,a:2,d:3)
  failing 'record 3 on line 1 of stdin' --key-field k <<<'[{"k":"a"},{"k":"a"},{"k":"d"}]'
  failing 'line 4 of stdin' --key-field k <<<$'{\n"k":"a"\n}\n{\n"k":"d"\n}'
  echo '{"k":"a"}' >one
  echo '{"k":"d"}' >two
  failing two --key-field k --whole one two
}

@test "a bad line is the resume point, unless an earlier record could not be stored" {
  bark topic create t -p 2
  hold_lock t-1
  fails 4 'stdin:2: ' bark produce t -K: --lock-timeout 100ms <<<$'a:1\nbad'
  [[ $stderr == *'stored 1 record' ]]
  fails 4 'stored 1 record; go on from line 2 of stdin' \
    bark produce t -K: --lock-timeout 100ms <<<$'a:1\nd:2\nbad'
}

@test "a dead letter that was not stored is the resume point" {
  bark topic create dead
  hold_lock dead-0
  fails 6 'stored 2 records; go on from line 2 of stdin, but 1 record after it' \
    bark produce t -K: --dead-letter dead --lock-timeout 100ms <<<$'a:1\nbad\na:3'
}

@test "a failure that loses no record says what is left to send" {
  fails 1 'stored 2 records; go on from line 1 of /proc/self/mem' \
    bark produce t <(seq 2) /proc/self/mem
  fails 1 'stored 1 record, which is all of the input' bash -c 'bark produce t -v a --receipts >/dev/full'
}
