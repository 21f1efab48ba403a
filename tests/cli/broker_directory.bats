#!/usr/bin/env bats
# Reading and verifying what a real broker wrote.

load helpers

setup() {
  common_setup
  tar xzf "$REPOSITORY/tests/data/kafka-sample.tar.gz" --strip-components=1
  export BARK_DIR=$PWD/data
}

tamper() { /usr/bin/python3 "$REPOSITORY/tests/cli/tamper.py" "$@"; }
file_of() { printf 'data/%s/%020d.%s' "$@"; }
offsets() { bark replay "$@" --format '%o\n'; }
fingerprint() { find data -printf '%p %s %T@\n' | sort; }

reads_as_kafka() {
  bark replay "$1" -J >got
  diff <(sort "expected/$1.jsonl") <(sort got)
}

# Imitates a killed broker: there is no clean-shutdown marker, and the checkpoints lag.
kill_broker() {
  rm data/.kafka_cleanshutdown
  sed -i -E '3,$s/[0-9]+$/0/' data/{recovery-point,replication}-offset-checkpoint
}

@test "every topic reads as Kafka's consumer read it, verifies, and is left as it was" {
  before=$(fingerprint)
  for file in expected/*; do reads_as_kafka "$(basename "$file" .jsonl)"; done
  prints '' bark inspect --verify
  bark seal '*' >sealed
  bark inspect --verify --seal sealed
  bark inspect
  fails 1 "broker's directory" bark consume orders -g billing
  fails 1 "broker's directory" bark group reset billing orders --to beginning
  fails 1 "broker's directory" bark group delete billing
  [ "$before" = "$(fingerprint)" ]
}

@test "transactions are resolved without a .txnindex or a snapshot, and an open one is named" {
  rm data/payments-0/*.{txnindex,snapshot}
  reads_as_kafka payments
  fails 0 'offsets 84 to 85 are held back' bark tail payments
  fails 5 'audit failed' bark inspect payments --verify
  contains "$output" 'has no entry'
}

@test "inspect shows aborted, open and control records as such" {
  bark inspect payments --records --from 81 --json >list
  prints 'null abort abort open null' jq -r '.control // .transaction' list
  contains "$(bark inspect payments --records)" '[aborted] aborted x11.0'
}

@test "groups come from __consumer_offsets" {
  prints billing bark group list
  prints '20 138 21 211 22 188' jq '.committed, .lag' <(bark group describe billing --json)
  prints 537 jq '.groups[0].lag' <(bark inspect orders --json)
  fails 3 "did you mean 'billing'" bark group describe biling
}

@test "seeks are right with sound, padded, scrambled and missing indexes" {
  want=$(jq 'select(.partition == 0 and .ts >= 1767226000000) | .offset' expected/orders.jsonl)
  for harm in true 'truncate -s 1200' 'shred -n 1 -x' rm; do
    $harm data/orders-0/*index
    prints "$want" offsets orders -p 0 --from @1767226000000
    prints '140 141' offsets orders -p 0 --from 140 -n 2
  done
}

@test "a killed broker's padded indexes and torn or zero tail are not damage" {
  kill_broker
  truncate -s 1200 "$(file_of orders-0 103 index)" "$(file_of orders-0 103 timeindex)"
  truncate -s +5000 "$(file_of orders-0 103 log)"
  head -c 70 "$(file_of odd-0 0 log)" >>"$(file_of orders-1 227 log)"
  reads_as_kafka orders
  prints '' bark inspect --verify
}

@test "damage in the last segment is not taken for its end" {
  truncate -s -5 "$(file_of odd-0 0 log)"
  fails 5 'odd-0/00000000000000000000.log at byte' bark replay odd
  kill_broker
  tamper flip "$(file_of orders-0 103 log)" 70
  fails 5 '103.log at byte 0' bark replay orders -p 0
}

@test "a flipped bit in any kind of file is named, also when the file is checked alone" {
  for file in "$(file_of orders-0 0 log)" "$(file_of orders-0 103 index)" \
    "$(file_of orders-0 0 timeindex)" "$(file_of payments-0 19 txnindex)"; do
    for byte in 1 6 10 14 16 20 30; do
      tamper flip "$file" "$byte"
      fails 5 'audit failed' bark inspect --verify
      contains "$output" "$file: byte"
      tamper flip "$file" "$byte"
    done
    prints '' bark inspect "$file" --verify
    tamper flip "$file" 6
    fails 5 'audit failed' bark inspect "$file" --verify
    tamper flip "$file" 6
  done
}

@test "a finished swap replaces what it covers, and an unfinished one is ignored" {
  cat "$(file_of orders-1 0 log)" "$(file_of orders-1 119 log)" >"$(file_of orders-1 0 log.swap)"
  echo stale >"$(file_of orders-1 119 log)"
  echo partial >"$(file_of orders-2 0 log.swap)"
  touch "$(file_of orders-2 0 index.cleaned)"
  for state in delete future stray; do cp -r data/orders-0 "data/orders-3.0123abcd-$state"; done
  reads_as_kafka orders
}

@test "the log start and the high watermark bound a read" {
  fails 3 'valid range is 7 to 20' bark replay audit.trail-2026 --from 6
  sed -i 's/^odd 0 8/odd 0 0/' data/replication-offset-checkpoint
  fails 0 'not yet replicated' bark replay odd
  [ -z "$output" ]
}

@test "an old message format is refused by name" {
  tamper old-format "$(file_of orders-0 0 log)"
  fails 1 'message format v1' bark replay orders
}

@test "a follower goes on across a roll and a swap" {
  kill_broker
  mv data/orders-1/*{119,227}.* .
  background bark consume orders -p 1 -f --format '%o\n' >got
  eventually grep -qx 118 got
  cat "$(file_of orders-1 0 log)" ./*119.log >merged
  mv merged "$(file_of orders-1 0 log)"
  mv ./*227.log data/orders-1
  eventually grep -qx 231 got
  diff got <(seq 0 231)
}

@test "inspect takes a folder or one file of any kind" {
  prints 158 jq '.partitions[].end_offset' <(bark inspect data/orders-0 --json)
  prints 20 jq -s length <(bark inspect "$(file_of audit.trail-2026-0 0 log)" --records --json)
  prints '75 82 83' jq .last_offset <(bark inspect "$(file_of payments-0 75 txnindex)" --json)
  prints 5 jq -s length <(bark inspect "$(file_of orders-0 103 index)" --json)
  fails 2 'name a .log' bark inspect data/meta.properties
}

@test "a follower that is overtaken by retention reports the gap" {
  kill_broker
  mv data/orders-1/*{119,227}.* .
  background bark consume orders -p 1 -f --format '%o\n' >got 2>errors
  eventually grep -qx 118 got
  kill -STOP "$pid"
  mv ./*227.log data/orders-1
  for file in data/orders-1/*000.*; do mv "$file" "$file.deleted"; done
  kill -CONT "$pid"
  ends_with 3 "$pid"
  contains "$(<errors)" 'offset 119 of partition 1'
}

@test "--latest gives the table of what Kafka's consumer read" {
  table='group_by([.partition, .key // .offset]) | map(max_by(.offset) | select(.payload != null))[]'
  before=$(fingerprint)
  for topic in profiles payments orders; do
    bark replay "$topic" --latest --format '%p %o\n' | sort >got
    jq -rs "$table | \"\(.partition) \(.offset)\"" "expected/$topic.jsonl" | sort | diff - got
    [[ -s got ]]
  done
  prints "$before" fingerprint
}

@test "a command that needs a Bark directory does not claim that a broker's topic is missing" {
  fails 1 "a Kafka broker's directory" bark topic config orders
  fails 1 "a Kafka broker's directory" bark topic schema orders
  fails 1 "a Kafka broker's directory" bark consume orders -g billing --no-commit
}

@test "metrics give the lag of a broker's groups" {
  contains "$(bark inspect --prometheus)" 'lag_records{group="billing",topic="orders",partition="0"} 138'
}

@test "after one bad batch, the other partitions can be mirrored and the later batches read" {
  bark replay orders -J >whole
  printf X | dd of="$(file_of orders-0 0 log)" bs=1 seek=200 conv=notrunc status=none
  fails 5 'from offset 1' bark mirror orders --to copy
  diff <(grep -v '"partition":0' whole | sort) <(bark replay orders -d copy -p 1,2 -J | sort)
  fails 5 'from offset 1' bark replay orders -p 0 --from 1
  diff <(grep '"partition":0' whole | tail -n +3) <(bark replay orders -p 0 --from 2 -J)
}

# commit GROUP OFFSET [PRODUCER]: in a transaction, if there is a producer. commit end PRODUCER ends it.
commit() { /usr/bin/python3 "$REPOSITORY/tests/cli/append_commit.py" "$(file_of __consumer_offsets-0 0 log)" "$@"; }
committed() { bark group describe "$1" --json | jq 'select(.partition == 0) | .committed'; }

@test "a commit of -1 takes a group's position away" {
  kill_broker
  commit audit 7
  prints 7 committed audit
  commit audit -1
  prints billing bark group list
  commit billing -1
  prints '1 2' jq .partition <(bark group describe billing --json)
}

@test "an open transaction in __consumer_offsets hides only its own commits" {
  kill_broker
  commit streams 3
  commit streams 50 9000
  commit billing 77
  prints 77 committed billing
  prints 3 committed streams
  commit end 9000
  prints 50 committed streams
}

@test "a partition that has checkpoints and no segment is damaged, and the others are rescued" {
  rm data/orders-0/0* data/empty-0/0*
  fails 5 'audit failed' bark inspect --verify
  [[ $output == *'orders-0: offsets 0 to 157: '*'no segment' && $output != *empty* ]]
  fails 5 'audit failed' bark inspect data/orders-0 --verify
  fails 5 'orders-0 has no segment' bark inspect data/orders-0
  for command in replay tail consume inspect seal; do
    fails 5 'orders-0 has no segment' bark "$command" orders
  done
  fails 5 'offsets 0 to 157' bark replay orders -p 0 --count
  fails 5 'offsets 0 to 157' bark mirror orders --to copy
  prints 442 bark replay orders -d copy --count
}

@test "history in tiered storage gets one warning from every reader" {
  rm data/orders-{0,1}/00000000000000000000.*
  run -0 --separate-stderr bark mirror orders --to after-retention
  lacks "$stderr" tiered
  printf '0\n2\norders 0 0\norders 1 0\n' >data/log-start-offset-checkpoint
  for command in 'mirror --to copy' replay seal inspect 'inspect --verify'; do
    # shellcheck disable=SC2086  # the command has several words
    fails 0 'partition 0 has no file for offsets 0 to 102' bark $command orders
    prints 1 grep -c 'tiered storage' <<<"$stderr"
  done
}

@test "a KRaft snapshot shows its batches, and is verified" {
  cd data/__cluster_metadata-0
  snapshot=00000000000000000000-0000000000.checkpoint
  prints 0 jq -s '.[0].base_offset' <(bark inspect "$snapshot" --json)
  contains "$(bark inspect "$snapshot" --records)" 'snapshot footer'
  prints '' bark inspect "$snapshot" --verify
  tamper flip "$snapshot" 70
  fails 5 'audit failed' bark inspect "$snapshot" --verify
}

@test "the root is not listed, nor its checkpoints read, once for each topic" {
  skip_if_sanitized
  needs strace
  for number in $(seq 50); do cp -r data/empty-0 "data/t$number-0"; done
  touch -d '1 minute ago' data
  for command in inspect 'inspect --verify' 'inspect --prometheus' 'seal t*' 'replay t*'; do
    read -ra words <<<"$command"
    strace -f -y -o calls -e trace=getdents64,pread64 bark "${words[@]}" >/dev/null
    (($(grep -c "getdents64([0-9]*<$BARK_DIR>" calls) < 25))
    (($(grep -c 'pread64.*recovery-point' calls) < 25))
  done
}
