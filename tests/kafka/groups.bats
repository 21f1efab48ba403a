#!/usr/bin/env bats

load helpers

@test "a group on a cluster resumes after the last record that it received" {
  seq 6 | bark produce "$t" "${b[@]}"
  prints '1 2' bark consume "$t" -g "$t" -n 2 "${b[@]}"
  prints '3 4' bark consume "$t" -g "$t" -n 2 --no-commit "${b[@]}"
  fails 1 'No space' bash -c '"$@" >/dev/full' - bark consume "$t" -g "$t" "${b[@]}"
  fails 1 false bark consume "$t" -g "$t" "${b[@]}" -- false
  prints 3 bark consume "$t" -g "$t" -n 1 "${b[@]}" -- cat
  prints 4 kcat -G "$t" -c 1 -q "${b[@]}" "$t"
  prints '5 6' bark consume "$t" -g "$t" "${b[@]}"
  prints '' bark consume "$t" -g "$t" "${b[@]}"
}

@test "--from applies only where a cluster's group has no offset, and is committed on joining" {
  seq 4 | bark produce "$t" --partitions 2 "${b[@]}"
  prints '' bark consume "$t" -g "$t" --from end "${b[@]}"
  bark produce "$t" -v new "${b[@]}"
  prints new bark consume "$t" -g "$t" --from beginning "${b[@]}"
  run -0 --separate-stderr bark consume "$t" -g "$t" --from -3d "${b[@]}"
  contains "$stderr" --from
  fails 2 --partition bark consume "$t" -g "$t" -p 0 "${b[@]}"
}

@test "members share a cluster's partitions, and one that leaves hands over with no repeat" {
  bark produce "$t" --partitions 4 -v 0 "${b[@]}"
  background bark consume "$t" -g "$t" -f "${b[@]}" >first
  first=$pid
  eventually has_lines 1 first
  background bark consume "$t" -g "$t" -f "${b[@]}" >second
  sent=0
  send_four() {
    seq $((sent + 1)) $((sent + 4)) | bark produce "$t" "${b[@]}"
    sent=$((sent + 4))
  }
  second_gets_some() { send_four && has_lines 1 second; }
  eventually second_gets_some
  kill "$first"
  ends_with 143 "$first"
  send_four
  eventually prints "$(seq 0 "$sent")" sort -n first second
}

@test "members with no -f all end, once the group has read all that was there" {
  seq 2000 | bark produce "$t" --partitions 6 "${b[@]}"
  members=()
  for member in 1 2 3; do
    background bark consume "$t" -g "$t" --chunk 20 "${b[@]}" -- cat >"out$member"
    members+=("$pid")
  done
  for pid in "${members[@]}"; do ends_with 0 "$pid"; done
  sort -n out1 out2 out3 | diff - <(seq 2000)
}

@test "a repeated --from end reads all of a partition that was added since" {
  bark produce "$t" -v old "${b[@]}"
  prints '' bark consume "$t" -g "$t" --from end "${b[@]}"
  topic_tool --alter --partitions 3
  eventually bark produce "$t" -p 2 -v new "${b[@]}"
  prints new bark consume "$t" -g "$t" --from end "${b[@]}"
}

@test "--from end holds for the partitions in which another client has not committed" {
  bark produce "$t" --partitions 2 -p 0 -v first "${b[@]}"
  prints first kcat -G "$t" -X auto.offset.reset=earliest -c 1 -q "${b[@]}" "$t"
  bark produce "$t" -p 1 -v old "${b[@]}"
  prints '' bark consume "$t" -g "$t" --from end "${b[@]}"
}

# Sends a record to each of the four partitions of $t.
send_round() {
  seq $((sent + 1)) $((sent + 4)) | bark produce "$t" "${b[@]}"
  sent=$((sent + 4))
}
gets_some() { send_round && has_lines 1 "$1"; }
has_all() { [[ $(sort -nu "$@") == "$(seq "$sent")" ]]; }

@test "a member joins beside a cooperative-sticky one, and gives up only the partitions that move" {
  sent=0
  bark produce "$t" --partitions 4 "${b[@]}" </dev/null
  background kcat -G "$t" -u -q -X partition.assignment.strategy=cooperative-sticky \
    -X auto.offset.reset=earliest -X heartbeat.interval.ms=200 "${b[@]}" "$t" >other
  other=$pid
  eventually gets_some other
  background bark consume "$t" -g "$t" -f "${b[@]}" >first
  first=$pid
  eventually gets_some first
  kill "$other"
  ends_with 0 "$other"
  background bark consume "$t" -g "$t" -f -X partition.assignment.strategy=cooperative-sticky \
    "${b[@]}" >second
  eventually gets_some second
  send_round
  eventually has_all other first second
  prints '' uniq -d < <(sort first second)

  kill "$first" "$pid"
  ends_with 143 "$first"
  ends_with 143 "$pid"
  prints '' bark consume "$t" -g "$t" "${b[@]}"
}

@test "busy cooperative members with no -f all end, and lose nothing" {
  seq 4000 | bark produce "$t" --partitions 6 "${b[@]}"
  members=()
  for member in 1 2 3; do
    background bark consume "$t" -g "$t" --chunk 10 "${b[@]}" \
      -X partition.assignment.strategy=cooperative-sticky -- cat >"out$member"
    members+=("$pid")
    eventually has_lines 1 out1
  done
  for pid in "${members[@]}"; do ends_with 0 "$pid"; done
  sort -nu out1 out2 out3 | diff - <(seq 4000)
}

@test "a member joins beside one of the consumer protocol, and can share its file of settings" {
  sent=0
  bark produce "$t" --partitions 4 "${b[@]}" </dev/null
  echo group.protocol=consumer >settings
  background kafka_tool consumer.ConsoleConsumer --bootstrap-server "$KAFKA_BROKERS" --topic "$t" \
    --group "$t" --from-beginning --command-config settings >other
  eventually gets_some other
  background bark consume "$t" -g "$t" -f --kafka-config settings "${b[@]}" >ours
  eventually gets_some ours
  eventually has_all other ours
}

@test "a topic that is deleted ends a member that named it, and not one that chose it by a glob" {
  for name in a b; do bark produce "$t-$name" -v "$name" "${b[@]}"; done
  background bark consume "$t-a" -g "$t-named" -f "${b[@]}" >named
  named=$pid
  background bark consume "$t-*" -g "$t" -f "${b[@]}" >member 2>member-notes
  background bark tail "$t-*" -f "${b[@]}" >follower 2>follower-notes
  both_have() { prints "$1" sort member && prints "$1" sort follower; }
  eventually has_lines 1 named
  eventually both_have 'a b'
  t=$t-a topic_tool --delete
  ends_with 3 "$named"
  eventually grep -q 'going on without it' member-notes
  eventually grep -q 'going on without it' follower-notes
  bark produce "$t-b" -v later "${b[@]}"
  eventually both_have 'a b later'
  bark produce "$t-a" -v anew "${b[@]}"
  eventually both_have 'a anew b later'
}

@test "a dead letter that is too large with its headers, or too old for retention, gets a warning" {
  t=$t-dead topic_tool --create --config max.message.bytes=1000 --config retention.ms=86400000
  bark produce "$t" -v "$(printf %0900d 1)" --timestamp -30d "${b[@]}"
  run -0 --separate-stderr bark consume "$t" -g "$t" --dead-letter "$t-dead" "${b[@]}" -- false
  contains "$stderr" 'were left off a dead letter'
  contains "$stderr" "is older than retention.ms of '$t-dead'"
}
