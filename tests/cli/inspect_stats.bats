#!/usr/bin/env bats

load helpers

@test "a hot partition is named with its key, within 80 columns, and in ASCII if need be" {
  { seq -f '%g:v' 400 && printf 'whale:value%.0s\n' {1..600}; } | bark produce t -K: --partitions 4
  hot=$(bark replay t -k whale -n 1 --format %p)
  run -0 bark inspect t --stats
  contains "$output" "partition $hot is hot"
  contains "$output" "'whale'"
  contains "$output" █
  [ "$(wc -L <<<"$output")" -le 80 ]
  LC_ALL=C run -0 bark inspect t --stats
  contains "$output" '####'
  lacks "$output" █
}

@test "figures are exact, an outlying time gets a bar of its own, and an even topic gets no warning" {
  seq 1000 | jq -c '{ts: (if . == 1 then 5000 else 1767225600000 + . * 1000 end), payload: ("x" * .)}' |
    bark produce t -J --partitions 4 -z zstd
  bark inspect t --stats --json >stats
  prints '1 500 900 990 1000' jq '.value_bytes | .min, .p50, .p90, .p99, .max' stats
  prints '1 999' jq '.histogram | .earlier, (.counts | add)' stats
  prints 'null true' jq '.hot_partition, .compression_ratio > 5' stats
}

@test "a key that comes late among very many is found, and marked as approximate" {
  { seq -f '%g:v' 40000 && printf 'late:v%.0s\n' {1..500}; } | bark produce t -K:
  prints 'late 500 false' jq -r '.heaviest_keys[0] | .key, .records, .exact' <(bark inspect t --stats -J)
  contains "$(bark inspect t --stats)" '~500'
}

@test "metrics give offsets and lag, and pass promtool" {
  seq 5 | bark produce t
  bark consume t -g g -n 2
  bark inspect --prometheus >out.prom
  grep -qxF 'bark_partition_end_offset{topic="t",partition="0"} 5' out.prom
  grep -qxF 'bark_group_lag_records{group="g",topic="t",partition="0"} 3' out.prom
  needs promtool
  promtool check metrics <out.prom
}

@test "a damaged topic does not take a group's lag in other topics out of the metrics" {
  seq 5 | bark produce bad
  seq 5 | bark produce good
  bark consume bad good -g g
  seq 3 | bark produce good
  : >"$BARK_DIR/.bark/topics/bad/topic.json"
  bark inspect --prometheus >out.prom
  grep -qxF 'bark_topic_damaged{topic="bad"} 1' out.prom
  grep -qxF 'bark_group_lag_records{group="g",topic="good",partition="0"} 3' out.prom
}
