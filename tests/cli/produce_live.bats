#!/usr/bin/env bats

load helpers

# Starts `bark produce t` with these options. Descriptor 7 feeds it, and 8 reads what it prints.
start_producer() {
  rm -f feed printed
  mkfifo feed printed
  background bash -c 'exec bark produce t "$@" <feed >printed' - "$@"
  exec 7>feed 8<printed
}

next_receipt() { read -r -t 30 partition offset <&8 && echo "$partition/$offset"; }

@test "a line can be read while the producer's input stays open" {
  start_producer --no-sync --linger 1h
  printf 'one\ntw' >&7
  eventually prints one bark replay t
  echo o >&7
  exec 7>&-
  ends_with 0 "$pid"
  prints 'one two' bark replay t
}

@test "each line gets its receipt without waiting for the next, or for the linger" {
  start_producer --receipts --linger 1h -K: --on-error skip
  for offset in $(seq 0 99); do
    echo k:v >&7
    prints "0/$offset" next_receipt
  done
  echo bad >&7
  prints -/- next_receipt
}

@test "receipts are in input order across partitions and bad lines" {
  seq 30000 | awk '{ print ($1 % 1000 ? $1 ":" $1 : "bad") }' >in
  bark produce t in -K: --partitions 5 --batch-size 4k --receipts --dead-letter dead >receipts
  paste receipts in >both
  prints 30 grep -c $'^-\t-\tbad$' both
  cmp <(grep -v bad both | sort) <(bark replay t --format '%p\t%o\t%k:%s\n' | sort)
}

@test "the records before a bad line get their receipts" {
  fails 4 'stored 1 record' bark produce t -K: --receipts -v a:1 -v bad
  [[ $output == $'0\t0' ]]
}

@test "lost receipts are a failure, also on a closed pipe" {
  fails 1 'receipts were lost' bash -c 'bark produce t -v a --receipts >/dev/full'
  contains "$stderr" 'stored 1 record'
  start_producer --receipts
  exec 8<&-
  echo b >&7
  ends_with 1 "$pid"
  prints 'a b' bark replay t
}

@test "a signal stores the whole records that were read, and then kills" {
  for signal in INT TERM HUP; do
    rm -rf "$BARK_DIR"
    start_producer --no-sync --linger 1h -K: --on-error skip 2>said
    echo k:first >&7
    eventually prints first bark replay t
    printf 'k:lingering\nbad\nk:unfinished' >&7
    eventually grep -q skipped said
    prints first bark replay t
    kill "-$signal" "$pid"
    ends_with $((128 + $(kill -l "$signal"))) "$pid"
    prints 'first lingering' bark replay t
  done
}

@test "a signal ends the wait for a FIFO that has no writer" {
  mkfifo silent
  background bark produce t <(echo one) silent
  eventually prints one bark replay t
  kill -TERM "$pid"
  ends_with 143 "$pid"
}

@test "idle input is synced, unless --no-sync is given" {
  needs strace
  skip_if_sanitized
  bark produce t -v first
  mkfifo feed
  background bash -c 'exec strace -fyo calls -e trace=fdatasync bark produce t <feed'
  exec 7>feed
  echo second >&7
  eventually grep -q '0\.log' calls
  exec 7>&-
  ends_with 0 "$pid"
  strace -fyo calls -e trace=fdatasync,fsync bark produce t -v third --no-sync
  lacks "$(<calls)" sync\(
}

@test "a conditional append stores all of its input as one batch, or none" {
  seq 100000 | bark produce t --expect-offset 0
  prints 1 grep -c . <(bark inspect t --batches --json)
  fails 7 100000 bark produce t -v late --expect-offset 0
  fails 4 'nothing was stored' bark produce t -K: -v a:1 -v bad --expect-offset 100000
  prints $'0\t100000' bark produce t -v next --expect-offset 100000 --receipts
}

@test "a conditional append that is stopped stores nothing" {
  start_producer --expect-offset 0 -K: --on-error skip 2>said
  printf 'a:1\nbad\n' >&7
  eventually grep -q skipped said
  kill -TERM "$pid"
  ends_with 143 "$pid"
  prints 0 bark replay t --count
}

@test "of twelve writers that expect the same of a key, exactly one wins" {
  bark produce t -k other -v x
  for expected in none 1 2; do
    writers=()
    for writer in $(seq 12); do
      background bark produce t -k account -v "$writer" --expect-key-offset "$expected" 2>/dev/null
      writers+=("$pid")
    done
    for writer in "${writers[@]}"; do
      wait "$writer" && echo won || echo "$?"
    done >outcomes
    prints '7 7 7 7 7 7 7 7 7 7 7 won' sort outcomes
  done
  prints 3 bark replay t -k account --count
}
