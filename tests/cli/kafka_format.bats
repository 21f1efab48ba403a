#!/usr/bin/env bats

load helpers

@test "an independent reader accepts our segments in each codec, CRCs included" {
  for codec in none gzip snappy lz4 zstd; do
    bark topic create "$codec" -c segment.bytes=300k
    seq -f 'key%.0f:a value that is long enough for several blocks' 6000 |
      bark produce "$codec" -K: -H a=1 -H a=2 -z "$codec"
    echo gone: | bark produce "$codec" -K: -Z -z "$codec"
    /usr/bin/python3 "$BATS_TEST_DIRNAME/read_with_python.py" "$BARK_DIR/$codec-0"/*.log >theirs
    bark replay "$codec" -J | jq -c '[.offset, .ts, .key, .payload, .headers // []]' >ours
    cmp theirs ours
    prints 6001 wc -l <theirs
    prints "$codec" jq -rs 'map(.codec) | unique[]' < <(bark inspect "$codec" --batches --json)
  done
}

@test "keys land on the partitions that Kafka chose for them" {
  tar xzf "$REPOSITORY/tests/data/kafka-sample.tar.gz" kafka-sample/expected/orders.jsonl
  bark produce orders --partitions 3 -J <kafka-sample/expected/orders.jsonl
  diff <(sort kafka-sample/expected/orders.jsonl) <(bark replay orders -J | sort)

  printf '%s:\n' 21 foobar abc bee | bark produce seven --partitions 7 -K:
  for pair in 21=3 foobar=0 abc=4 bee=2; do
    prints "${pair#*=}" bark replay seven -k "${pair%=*}" --format %p
  done
}
