#!/usr/bin/env bats

load helpers

@test "each line is a record, byte for byte, and no input adds none" {
  printf 'a\n\n{{x}}\r\nz' | bark produce t
  run -0 bark produce t </dev/null
  [[ -z $output ]]
  prints '1 0 6 1' bark replay t --format '%S\n'
}

@test "any file comes back byte for byte through each codec" {
  { head -c 700000 /dev/urandom; seq 50000; } >in
  for codec in none gzip snappy lz4 zstd; do
    bark produce "$codec" in -z "$codec"
    bark replay "$codec" | cmp - in
    bark produce "whole-$codec" --whole in -z "$codec"
    bark replay "whole-$codec" -D '' | cmp - in
    contains "$(bark inspect "$codec" --batches --json)" "\"$codec\""
  done
}

@test "a long line between two short ones is whole" {
  { echo a; head -c 3000000 /dev/zero; printf '\nb\n'; } | bark produce t
  prints '1 3000000 1' bark replay t --format '%S\n'
}

@test "files, FIFOs and stdin are read in order, and a line ends with its file" {
  printf 1 >first
  mkfifo fifo
  background bash -c 'echo 2 >fifo'
  echo 3 | bark produce t first fifo - <(echo 4)
  prints '1 2 3 4' bark replay t
}

@test "nothing is stored or made unless every file can be read" {
  echo 1 >good
  fails 1 "cannot read 'hello': No such file or directory; to store that text as a record, use -v 'hello'" \
    bark produce t good hello
  fails 1 "cannot read '.': Is a directory" bark produce t good .
  [[ ! -e $BARK_DIR ]]
}

@test "a closed stdin is an error, not an empty input" {
  fails 1 'cannot read stdin' bash -c 'bark produce t <&-'
}

@test "values are records as they are, and stdin is left alone" {
  echo unread | { bark produce t -v '[a,b]' -v '' -v $'x\ny'; prints unread cat; }
  prints '[a,b]||x y|' bark replay t -D '|'
  bark produce u -K: -v a:1
  prints a=1 bark replay u -K=
}

@test "records may end at any delimiter" {
  printf 'a\nb\0c' | bark produce t -0
  printf 'd\t--e\t--' | bark produce t -D '\t\x2d-'
  prints 'a b|c|d|e|' bark replay t -D '|'
}

@test "a key, headers and a timestamp go on every record" {
  seq 2 | bark produce t -k id -H a=b=c -H e= -H n --timestamp 2026-01-01T00:00:00Z
  prints 2 grep -c '"ts":1767225600000,"headers":\["a","b=c","e","","n",null\],"key":"id"' \
    <(bark replay t -J)
}

@test "a record's timestamp is when it was read" {
  before=$(date +%s%3N)
  bark produce t -v x
  time=$(bark replay t --format %T)
  ((before <= time && time <= $(date +%s%3N)))
}

@test "only -Z makes an empty value a tombstone" {
  printf 'a:1\nb:\nc:null\n' | bark produce t -K:
  echo a: | bark produce t -K: -Z
  prints 'a1 b0 c4 a-1' bark replay t --format '%k%S\n'
}

@test "keys go to the partitions that Kafka gives them" {
  printf '%s:\n' 21 foobar abc bee | bark produce t -K: --partitions 7 --receipts >receipts
  prints '3 0 4 2' cut -f1 receipts
  prints $'5\t0' bark produce t -k 21 -v x -p 5 --receipts
  fails 3 'partition' bark produce t -v x -p 7
}

@test "a missing topic is made only if that is allowed" {
  bark produce orders -v 1
  fails 3 "did you mean 'orders'?" bark produce oders -v 2 --no-create
  bark produce orders -v 3 --no-create
  prints '1 3' bark replay orders
}

@test "the batch size bounds a batch" {
  seq 1000 >in
  bark produce t in
  bark produce u in --batch-size 1k
  prints 1 grep -c . <(bark inspect t --batches --json)
  (($(bark inspect u --batches --json | wc -l) > 5))
  bark replay u | cmp - in
}

@test "a time that retention would drop at once gets one warning" {
  bark topic create t -c retention.ms=1d
  run -0 bark produce t -J <<<$'{"ts":1767225600,"payload":"a"}\n{"ts":5,"payload":"b"}'
  [[ ${#lines[@]} == 1 ]]
  contains "$output" retention
}

@test "a terminal on stdin gets a note" {
  contains "$(TYPED=$'typed\n\4' on_terminal bark produce t)" 'Ctrl-D'
  prints typed bark replay t
}

@test "a file size limit is a clear failure that leaves a clean log" {
  seq 100000 >in
  fails 1 'File too large' bash -c 'ulimit -f 64; bark produce t in --batch-size 4k'
  [[ $stderr =~ stored\ ([0-9]+)\ records ]]
  stored=${BASH_REMATCH[1]}
  bark produce t -v next
  bark replay t | cmp - <(head -n "$stored" in; echo next)
}

@test "options that contradict each other are refused before anything is made" {
  while read -r -a options; do
    fails 2 -- bark produce t "${options[@]}" </dev/null
  done <<'END'
-v x file
-v x --whole
-0 -D ,
--whole -K :
-J -K :
-k a -K :
-k a --key-field b
--timestamp now --time-field t
--keep-partition
-J --keep-partition -p 0
--no-sync --receipts
--no-create --partitions 2
--dead-letter t
--dead-letter u --on-error skip
--dead-letter u --expect-offset 0
--expect-key-offset none
-k a --expect-key-offset 1 --expect-offset 1
-D , -K ,
END
  [[ ! -e $BARK_DIR ]]
}

@test "a wrong value is refused with its option's name" {
  fails 2 '--delimiter: a delimiter cannot be empty' bark produce t -D ''
  fails 2 'NAME=VALUE' bark produce t -H 'a: b'
  fails 2 '--on-error' bark produce t --on-error ignore
  fails 2 'zstd' bark produce t -z brotli
  fails 2 'before 1970' bark produce t --timestamp 1969-01-01
  fails 2 '--batch-size' bark produce t --batch-size 0
  fails 2 '--partitions' bark produce t --partitions 4097
  fails 2 '--key-field' bark produce t --key-field 'a['
}

@test "kcat's options get a hint with Bark's equivalent" {
  fails 2 "'bark produce TOPIC'" bark produce -t t
  fails 2 '--whole' bark produce t -l file
  fails 2 'head -n' bark produce t -c 5
  fails 2 'end of its input' bark produce t -e
  fails 2 'needs no mode' bark produce -P t
}
