#!/usr/bin/env bats
# Mirrors between directories. Mirrors to and from a cluster are in tests/kafka.

load helpers

is_copied() { diff <(bark replay "$1" -J) <(bark replay "$1" -J -d copy); }
keyed() { printf '%s\n' "$@" | bark produce t -K: -Z; }

@test "a copy has its source's bytes, and a later run adds only what is new" {
  bark topic create t -p 3 -c segment.bytes=2k
  for codec in none gzip snappy lz4 zstd; do seq 500 | bark produce t -z "$codec" -H a=1 -H b; done
  run -0 bark mirror t --to copy
  [[ -z $output ]]
  seq 10 | bark produce t
  bark mirror t --to copy
  bark mirror t --to copy
  for partition in 0 1 2; do
    cmp <(cat "$BARK_DIR/t-$partition"/*.log) <(cat "copy/t-$partition"/*.log)
  done
  bark inspect -d copy --verify
}

@test "a copy refuses other writers until it is promoted, and refuses the mirror after that" {
  seq 2 | bark produce t
  background bark mirror t --to copy -f 2>errors
  eventually is_copied t
  fails 1 'it is a mirror of' bark produce t -d copy -v x
  bark topic config t -d copy mirror.source=
  ends_with 7 "$pid"
  contains "$(<errors)" promoted
  bark produce t -d copy -v x
  fails 7 promoted bark mirror t --to copy
  prints '1 2 x' bark replay t -d copy
}

@test "a follower copies new records, partitions, schemas and topics, until its source is deleted" {
  seq 2 | bark produce t
  background bark mirror 't*' --to copy -f 2>errors
  eventually is_copied t
  bark topic alter t --partitions 2
  echo '{"type":"integer"}' >schema
  bark topic schema t schema
  seq 3 9 | bark produce t
  bark produce t2 -v new
  eventually is_copied t
  eventually is_copied t2
  eventually prints "$(bark topic schema t)" bark topic schema t -d copy
  bark topic delete t --yes
  bark topic delete t2 --yes
  ends_with 7 "$pid"
  contains "$(<errors)" 'was deleted'
}

@test "mirrors that race, beside a producer, copy each record once" {
  bark topic create t -p 2 -c segment.bytes=4k
  seq 3000 | bark produce t --batch-size 100
  racers=()
  for _ in 1 2 3; do
    background bark mirror t --to copy
    racers+=("$pid")
  done
  seq 3000 | bark produce t --batch-size 100
  for pid in "${racers[@]}"; do ends_with 0 "$pid"; done
  bark mirror t --to copy
  is_copied t
}

@test "a copy inherits settings but not the archive, and may be created first with its own" {
  bark topic create t -c retention.ms=9d -c archive.dir=old
  bark mirror t --to copy
  bark inspect t -d copy --json >described
  contains "$(<described)" 777600000
  lacks "$(<described)" "$PWD/old"

  echo '{"type":"integer"}' >schema
  bark topic create t -d own -c "mirror.source=$BARK_DIR" --schema schema
  bark produce t -v 1
  bark produce t -v text
  fails 4 'offset 1 of partition 0' bark mirror t --to own
  prints 1 bark replay t -d own
}

@test "a copy starts where its source does, or at --from, even inside a batch" {
  seq 0 9 | bark produce t -z zstd
  bark mirror t --to late --from 7
  bark topic trim t --before 4 --yes
  bark mirror t --to copy
  is_copied t
  prints 0=4 bark topic offsets t -d copy --at beginning
  bark produce t -v 10
  bark mirror t --to late --from 2
  prints '7=7 8=8 9=9 10=10' bark replay t -d late --format '%o=%s\n'
  fails 3 'the valid range is 4 to 11' bark mirror t --to other --from 2
}

@test "a repeated --from end skips nothing, also in a partition that was empty" {
  bark produce t --partitions 2 -p 0 -v old
  bark mirror t --to copy --from end
  bark produce t -p 0 -v a
  bark produce t -p 1 -v b
  bark mirror t --to copy --from end
  prints 'a b' sort < <(bark replay t -d copy)
}

@test "a repeated --from end copies all of a partition that was added since" {
  bark produce t -v old
  bark mirror t --to copy --from end
  bark topic alter t --partitions 3
  bark produce t -p 2 -v new
  bark mirror t --to copy --from end
  prints new bark replay t -d copy
}

@test "a --from that fails creates nothing" {
  seq 4 | bark produce t --partitions 2
  fails 3 'the valid range is 0 to 2' bark mirror t --to copy --from 0=1,1=9
  [[ ! -e copy ]]
  bark mirror t --to copy --from 0=2,1=1
  prints 1 bark replay t -d copy --count
}

@test "a partition that was empty when it was first mirrored can still miss records" {
  bark topic create t
  bark mirror t --to copy
  seq 0 4 | bark produce t
  bark topic trim t --before 3 --yes
  fails 7 'offsets 0 to 2 are gone' bark mirror t --to copy
  bark mirror t --to copy --skip-missing
  prints '3 4' bark replay t -d copy
}

@test "a partition that was added after the first run can miss records too" {
  bark produce t -v old
  bark mirror t --to copy
  bark topic alter t --partitions 2
  seq 0 4 | bark produce t -p 1
  bark topic trim t --before 1=3 --yes
  fails 7 'offsets 0 to 2 are gone' bark mirror t --to copy
  fails 7 'offsets 0 to 2 are gone' bark mirror t --to copy --from end
  bark mirror t --to copy --skip-missing
  prints '3 4' bark replay t -p 1 -d copy
}

# Mirrors t, and promotes the copy.
fail_over() {
  seq 3 | bark produce t
  bark mirror t --to copy
  bark topic config t -d copy mirror.source=
}

# same_on_both COUNT: appends the same records to t and to its promoted copy.
same_on_both() {
  seq "$1" | bark produce t --timestamp @1700000000
  seq "$1" | bark produce t --timestamp @1700000000 -d copy
}

@test "logs that diverged after a promotion are refused in either direction, though they end alike" {
  fail_over
  bark produce t -v ours
  bark produce t -v theirs -d copy
  same_on_both 5000
  bark topic config t "mirror.source=$PWD/copy"
  fails 7 'another record at offset 3' bark mirror t --source copy --to "$BARK_DIR"
  fails 7 'another record at offset 3' bark mirror t --source copy --to "$BARK_DIR"

  id=$(jq -r .id "$BARK_DIR"/.bark/topics/t/topic.json)
  for setting in "$BARK_DIR" "$BARK_DIR#$id"; do
    bark topic config t -d copy "mirror.source=$setting"
    fails 7 'another record at offset 3' bark mirror t --to copy
  done
}

@test "records that differ only in a header have diverged" {
  fail_over
  bark produce t -v x -H site=a --timestamp @1700000000
  bark produce t -v x -H site=b --timestamp @1700000000 -d copy
  bark topic config t "mirror.source=$PWD/copy"
  fails 7 'another record at offset 3' bark mirror t --source copy --to "$BARK_DIR"
}

@test "a former source with no new records follows its promoted copy, and is compared only once" {
  fail_over
  same_on_both 100000
  bark produce t -v later -d copy
  bark topic config t "mirror.source=$PWD/copy"
  run -0 bark mirror t --source copy --to "$BARK_DIR"
  [[ -z $output ]]
  is_copied t
  # A second comparison would meet this damage.
  printf XXXX | dd of=copy/t-0/00000000000000000000.log bs=1 seek=70 conv=notrunc
  bark produce t -v last -d copy
  bark mirror t --source copy --to "$BARK_DIR"
  prints last bark tail t -n 1
}

@test "a former source's records that its promoted copy does not have get one warning" {
  fail_over
  bark produce t -v ours
  seq 2 | bark produce t -d copy
  bark topic trim t -d copy --before 4 --yes
  bark topic config t "mirror.source=$PWD/copy"
  run -0 bark mirror t --source copy --to "$BARK_DIR"
  contains "$output" 'has 4 records that the source does not have'
  run -0 bark mirror t --source copy --to "$BARK_DIR"
  [[ -z $output ]]
}

@test "a source that was restored from a backup is refused, though it ends as the copy does" {
  seq 3 | bark produce t
  cp -a "$BARK_DIR" backup
  printf 'lost\nsame\n' | bark produce t --timestamp @1700000000
  bark mirror t --to copy
  printf 'other\nsame\n' | bark produce t --timestamp @1700000000 -d backup
  fails 7 'another record at offset 3' bark mirror t --source backup --to copy
}

@test "records that the source dropped before they were copied stop the mirror" {
  seq 0 2 | bark produce t
  bark mirror t --to copy
  seq 3 9 | bark produce t
  bark topic trim t --before 8 --yes
  fails 7 'offsets 3 to 7 are gone' bark mirror t --to copy
  run -0 --separate-stderr bark mirror t --to copy --skip-missing
  contains "$stderr" skipped
  prints '0=0 1=1 2=2 8=8 9=9' bark replay t -d copy --format '%o=%s\n'
}

@test "a copy follows compaction, unless it has missed a delete" {
  keyed a:1 b:1 c:1
  bark mirror t --to copy
  keyed b:2 b:3 c:
  bark compact t
  bark mirror t --to copy
  prints 'a:1 b:1 c:1 b:3 c:' bark replay t -d copy -K:
  keyed a: d:1
  bark compact t --drop-tombstones
  fails 7 'missed a delete' bark mirror t --to copy
  bark mirror t --to fresh
  prints 'b:3 d:1' bark replay t -d fresh -K:
}

@test "a source may move, but is refused if it was recreated or restored" {
  seq 3 | bark produce t
  cp -a "$BARK_DIR" backup
  seq 4 6 | bark produce t
  bark mirror t --to copy
  mv "$BARK_DIR" moved
  bark mirror t --source moved --to copy
  fails 7 'the copy ends at offset 6 and the source at 3' bark mirror t --source backup --to copy
  seq 11 19 | bark produce t -d backup
  fails 7 'another record at offset 5' bark mirror t --source backup --to copy
  seq 9 | bark produce t
  fails 7 'made again' bark mirror t --to copy
  prints '1 2 3 4 5 6' bark replay t -d copy
}

@test "a seal of the source passes on the copy" {
  bark topic create t -p 2 -c segment.bytes=1k
  seq 2000 | bark produce t
  bark topic trim t --before 0=5 --yes
  bark seal t >sealed
  bark mirror t --to copy
  bark inspect t -d copy --verify --seal sealed
}

@test "a mirror into a directory changes nothing in its source" {
  seq 100 | bark produce t
  listing() { find "$BARK_DIR" -printf '%p %s %T@\n' | sort; }
  before=$(listing)
  needs strace
  skip_if_sanitized
  strace -f -o calls -e trace=openat bark mirror t --to copy
  prints "$before" listing
  grep -F "\"$BARK_DIR/" calls >opened
  run -1 grep -v O_RDONLY opened
}

@test "a broker's directory becomes one of ours, with what a committed consumer would read" {
  tar xzf "$REPOSITORY/tests/data/kafka-sample.tar.gz"
  bark mirror '*' --source kafka-sample/data --to copy
  for expected in kafka-sample/expected/*.jsonl; do
    topic=$(basename "$expected" .jsonl)
    diff <(bark replay "$topic" -J -d kafka-sample/data) <(bark replay "$topic" -J -d copy)
    prints "$(wc -l <"$expected")" bark replay "$topic" -J -d copy --count
  done
  bark inspect -d copy --verify
  fails 1 'bark: ' bark mirror orders --source copy --to kafka-sample/data
}

@test "partitions on another broker get a warning, and can be added from there" {
  tar xzf "$REPOSITORY/tests/data/kafka-sample.tar.gz"
  cp -r kafka-sample/data one
  cp -r kafka-sample/data two
  rm -r one/orders-1 two/orders-{0,2}
  fails 3 'another broker may have it' bark replay orders -p 1 -d one
  run -0 bark mirror orders --source one --to copy
  contains "$output" "lacks at least 1 partition of 'orders'"
  bark mirror orders --source two --to copy
  diff <(sort kafka-sample/expected/orders.jsonl) <(bark replay orders -J -d copy | sort)
}

@test "damage in the source is reported, after all that came before it is copied" {
  bark produce t -v first
  bark produce t -v second
  bark produce t -v third
  sed -i s/second/SECOND/ "$BARK_DIR"/t-0/*.log
  fails 5 damage bark mirror t --to copy
  prints first bark replay t -d copy
}

@test "an invalid source or destination is refused, and nothing is created" {
  bark produce orders -v 1
  fails 2 'needs --to' bark mirror orders
  fails 2 'kafka://HOST:PORT' bark mirror orders --to 127.0.0.1:9092
  for place in me@standby:bark standby:/srv/log - s3://bucket/log; do
    fails 2 ./NAME bark mirror orders --to "$place"
    fails 2 ./NAME bark mirror orders --source "$place" --to copy
  done
  fails 2 'is empty' bark mirror orders --to ''
  fails 2 'onto itself' bark mirror orders --to "$BARK_DIR"
  fails 2 'needs a cluster' bark mirror orders --to copy -X client.id=me
  fails 3 "did you mean 'orders'?" bark mirror oders --to copy
  prints '' ls
}

@test "a topic that can no longer be followed does not stop the others" {
  for topic in a b c; do seq 3 | bark produce "$topic"; done
  background bark mirror '*' --to copy -f 2>complaints
  eventually is_copied c
  bark topic delete a --yes
  eventually grep -q 'lost its source' complaints
  bark produce c -v later
  eventually is_copied c
  kill "$pid"
  ends_with 143 "$pid"

  fails 1 "mirror.source= -d" bark produce b -v x -d copy
  bark topic config b mirror.source= -d copy
  bark produce c -v last
  fails 7 promoted bark mirror '*' --to copy
  is_copied c
}
