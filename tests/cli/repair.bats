#!/usr/bin/env bats

load helpers
load faults

# Three batches of 75 bytes, at the offsets 0, 1 and 2.
three_batches() { for value in 'value 0' 'value 1' 'value 2'; do bark produce t -v "$value"; done; }

fingerprint() { (cd "$BARK_DIR" && find . -type f \( "$@" \) -exec cksum {} + | sort -k 3); }

@test "a sound log verifies in silence, and has nothing to repair" {
  three_batches
  before=$(fingerprint -name '*.log')
  prints '' bark inspect --verify
  prints '' bark repair t
  prints "$before" fingerprint -name '*.log'
  contains "$(on_terminal bark inspect t --verify)" 'no damage in 3 records'
  fails 3 "no topic 'u'" bark inspect u --verify
  fails 3 "no topic 'u'" bark repair u
}

@test "verify gives each finding a line, and readers print what comes before the damage" {
  three_batches
  bark produce sound -v one
  bark produce t -v 'value 3'
  flip_bit "$(segment 0)" 145
  flip_bit "$(segment 0)" 232
  fails 5 '2 findings' bark inspect --verify
  [[ ${lines[0]} == "$(segment 0): byte 75: offset 1: the batch fails its CRC" ]]
  contains "${lines[1]}" 'byte 225: offset 3: '
  fails 5 '2 findings' bark inspect t --verify --json
  contains "${lines[0]}" '"byte":75,"start_offset":1,"end_offset":2'
  fails 5 'at byte 75, from offset 1' bark replay t
  [[ $output == 'value 0' ]]
  bark inspect sound --verify
}

@test "a failed audit keeps its status when nobody reads its findings" {
  three_batches
  flip_bit "$(segment 0)" 70
  mkfifo gone
  exec 4<>gone
  exec 5>gone 4>&-
  fails 5 '1 finding' bash -c 'bark inspect --verify >&5'
}

@test "a dry run changes nothing, and a repair loses just what it said" {
  three_batches
  flip_bit "$(segment 0)" 145
  before=$(fingerprint -name '*')
  contains "$(bark repair t --dry-run)" 'byte 75: offset 1 lost'
  prints "$before" fingerprint -name '*'
  contains "$(bark repair t --json)" '"start_offset":1,"end_offset":2'
  bark produce t -v next
  prints '0 2 3' bark replay t --format '%o\n'
  fails 0 'lost offset 1' bark inspect t --verify
}

@test "a hostile length gets no memory" {
  skip_if_sanitized
  three_batches
  printf '\x7f\xff\xff\x00' | dd of="$(segment 0)" bs=1 seek=83 conv=notrunc status=none
  ulimit -v $((1024 * 1024))
  fails 5 'at byte 75' bark replay t
  fails 5 '1 finding' bark inspect --verify
  bark repair t
  prints 2 bark replay t --count
}

@test "a decompression bomb is refused within 1 GiB" {
  skip_if_sanitized
  bark topic create t
  ulimit -v $((1024 * 1024))
  for codec in gzip snappy lz4 zstd; do
    python3 "$BATS_TEST_DIRNAME/write_bomb.py" "$codec" >"$(segment 0)"
    for command in 'replay t' 'inspect t --verify'; do
      read -ra words <<<"$command"
      run bark "${words[@]}"
      [[ $status == [15] ]]
      contains "$output" 'byte 0'
    done
  done
}

@test "a log that was cut below its mark takes no record until it is repaired" {
  three_batches
  truncate -s 75 "$(segment 0)"
  fails 5 "run 'bark repair t'" bark produce t -v next
  contains "$(bark repair t)" 'offsets 1 to 2 lost'
  prints $'0\t3' bark produce t -v next --receipts
}

@test "a repair that is killed at any call and run again ends as one that was not" {
  can_trace
  three_batches
  flip_bit "$(segment 0)" 70
  truncate -s 200 "$(segment 0)"
  cp -a "$BARK_DIR" damaged
  bark repair t
  expected=$(fingerprint -name '*.log*')
  for call in pwrite64 fdatasync rename; do
    for ((n = 1; ; n++)); do
      rm -r "$BARK_DIR" && cp -a damaged "$BARK_DIR"
      run inject "/^$call:signal=KILL:when=$n" bark repair t
      [[ $status != 0 ]] || break
      bark repair t >/dev/null
      prints "$expected" fingerprint -name '*.log*'
      bark inspect -q --verify
    done
    ((n > 1))
  done
}

@test "a lost topic.json is damage, and is rebuilt with settings that delete nothing" {
  bark topic create t -p 2 -c retention.bytes=1
  seq 4 | bark produce t
  rm -r "$BARK_DIR/.bark/topics/t"
  fails 5 '1 finding' bark inspect --verify
  fails 1 "bark repair t" bark produce t -v 5
  contains "$(bark repair t)" 'not recovered: its settings'
  prints 4 bark replay t --count
  lacks "$(<"$BARK_DIR/.bark/topics/t/topic.json")" retention
  rm "$BARK_DIR/.bark/topics/t/topic.json"
  fails 5 "run 'bark repair t'" bark replay t
}

@test "a missing lock file stops writers until repair makes it" {
  three_batches
  rm "$BARK_DIR/t-0/bark/append.lock"
  fails 5 "run 'bark repair t'" bark produce t -v next
  bark repair t
  bark produce t -v next
}

@test "a missing partition is started again only on request, and the others are repaired" {
  bark topic create t -p 2
  rm -r "$BARK_DIR/t-0" "$BARK_DIR/t-1/bark/head"
  fails 5 'create it empty' bark repair t
  [[ -e $BARK_DIR/t-1/bark/head && ! -e $BARK_DIR/t-0 ]]
  mkdir "$BARK_DIR/t-0"
  bark repair t
  bark inspect --verify
}

@test "a summary that is padded, scrambled or removed changes no result, and is rebuilt" {
  bark topic create t -c segment.bytes=1m
  seq 200000 | bark produce t
  summary=$BARK_DIR/t-0/bark/00000000000000000000.summary
  cp "$summary" sound
  for harm in 'truncate -s +100' 'shred -x -n 1' rm; do
    $harm "$summary"
    prints 200000 bark replay t --count
    prints 50001 bark replay t --from 50000 -n 1
    run bark inspect t --verify
    [[ $status == "$([[ $harm == shred* ]] && echo 5 || echo 0)" ]]
    contains "$(bark repair t)" 'rebuild it'
    cmp sound "$summary"
  done
}
