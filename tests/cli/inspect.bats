#!/usr/bin/env bats

load helpers

# asks FILTER ARGUMENT...: jq's answer about all that `bark inspect --json` prints, as an array.
asks() { bark inspect --json "${@:2}" | jq -crs "$1"; }

@test "inspect lists every topic, and describes one" {
  seq 10 | bark produce a --partitions 2
  bark topic create b -c retention.ms=7d
  prints 'a b' bark topic list
  prints '[["a",2,10],["b",1,0]]' asks 'map([.topic, .partitions, .records])'
  prints '[[0,0,5,5,1],[1,0,5,5,1]]' \
    asks '.[0].partitions | map([.partition, .start_offset, .end_offset, .records, .segments])' a
  prints "$(cat "$BARK_DIR"/a-*/*.log | wc -c)" asks '.[0].partitions | map(.bytes) | add' a
  prints 604800000 asks '.[0].config["retention.ms"]' b
  contains "$(bark inspect b)" 'retention.ms: 7d'
  diff <(bark inspect a) <(bark topic describe a)
}

@test "segments and batches tile the files and the offsets" {
  bark topic create t -c segment.bytes=2k
  seq 1000 | bark produce t --batch-size 500
  prints "$(ls "$BARK_DIR"/t-0/*.log)" asks '.[].file' t --segments
  prints '["closed","active"]' asks '[.[0].state, .[-1].state]' t --segments
  prints 1000 asks 'map(.records) | add' t --segments
  prints true asks 'map(.base_offset) + [1000] == [0] + map(.last_offset + 1)' t --batches
  read -r file position base < <(asks '.[-1] | "\(.file) \(.position) \(.base_offset)"' t --batches)
  prints "$base" xargs < <(od -An -td8 --endian=big -j "$position" -N 8 "$file")
  prints 1 asks length t --batches --from 500 --to 501
  prints 1 asks length t --segments --from 500 --to 501
}

@test "records show their headers, and bytes that are not text stay bytes" {
  printf 'k:\377\e[2J\nk:\n' | bark produce t -K: -Z -H trace=abc
  prints '[[0,"/xtbMko=",5],[1,null,null]]' asks 'map([.offset, .payload, .value_bytes])' t --records
  prints '[{"name":"trace","value":"abc"}]' asks '.[0].headers' t --records
  contains "$(bark inspect t --records)" 'trace=abc  \xff\x1b[2J'
}

@test "inspect names a lock's holder, and does not wait for it" {
  bark produce t -v one
  background flock --no-fork "$BARK_DIR/t-0/bark/append.lock" sleep 600
  eventually prints "[[\"append.lock\",$pid]]" asks '.[0].locks | map([.lock, .pid])' t
}

@test "topic create refuses bad arguments, each with its own status" {
  bark topic create t -p 2
  fails 7 'already exists' bark topic create t
  bark topic create t -p 5 --if-not-exists
  prints '0=0,1=0' bark topic offsets t
  fails 2 'from 1 to 4096' bark topic create u -p 4097
  fails 2 "did you mean 'segment.bytes'?" bark topic create u -c segment.byte=1m
  for name in '' . .. a/b 'a b' "$(printf %0250d 0)"; do
    fails 2 'is not a topic name' bark topic create "$name"
  done
  bark produce "$(printf %0249d 0)" -v longest
  prints 2 wc -l < <(bark topic list)
}

@test "twenty producers that race to create a topic all succeed" {
  producers=()
  for number in $(seq 20); do
    background bark produce t --partitions 3 -v "$number"
    producers+=("$pid")
  done
  for each in "${producers[@]}"; do ends_with 0 "$each"; done
  prints "$(seq 20)" sort -n < <(bark replay t)
}

@test "a directory with other files may be used, and those files are never touched" {
  mkdir -p "$BARK_DIR/notes-0"
  echo mine >"$BARK_DIR/notes-0/file"
  bark produce t -v one
  fails 1 'is in the way' bark produce notes -v one
  prints mine cat "$BARK_DIR/notes-0/file"
}

@test "topic offsets resolves a time and a count" {
  for day in 1 2 3; do bark produce t -v "$day" --timestamp "2026-01-0$day"; done
  prints 0=3 bark topic offsets t
  prints 0=1 bark topic offsets t --at '2026-01-01 12:00'
  prints 0=2 bark topic offsets t --at -1
  fails 3 'valid range' bark topic offsets t --at 9
}

@test "--verify does not pass where there is no log" {
  fails 3 'no log there' bark inspect --verify
  fails 3 'no log there' bark inspect --verify -d .
  bark topic create t
  prints '' bark inspect --verify
}

@test "an unreachable archive does not hide the other topics" {
  bark topic create a -c archive.dir=cold -c local.retention.ms=0
  seq 3 | bark produce a
  seq 3 | bark produce b
  bark cleanup
  mv cold away
  fails 1 "of 'a' in the archive" bark inspect --json
  prints b jq -r .topic <<<"$output"
  contains "$(bark inspect --prometheus)" 'bark_topic_damaged{topic="a"} 1'
  fails 1 "of 'a' in the archive" bark inspect --verify
  printf X | dd of="$BARK_DIR/b-0/00000000000000000000.log" bs=1 seek=70 conv=notrunc status=none
  fails 5 "'bark repair b" bark inspect --verify
}

@test "listings fit a terminal of 80 columns, and a pipe gets every column" {
  printf '%0200d\n' 1 2 | bark produce t -k some-key -H source=a-test
  for view in --segments --batches --records; do
    NO_COLOR=1 on_terminal bark inspect t "$view" >shown
    grep -q 'no room for' shown
    (($(wc -L <shown) <= 80))
  done
  contains "$(bark inspect t --batches)" EPOCH
}
