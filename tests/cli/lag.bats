load helpers

setup() {
  common_setup
  bark topic create t --partitions 2
  bark consume t -g bill
  bark produce t -p 0 -v 1 -v 2 --timestamp -2h
  bark produce t -p 1 -v 3
  bark consume t -g mail >/dev/null
}

@test "--max-lag exits 7 if the records in all, or the oldest one's age, are over the limit" {
  bark group describe bill --max-lag 3
  fails 7 "'bill' is 3 records behind" bark group describe bill --max-lag 2
  contains "$output" COMMITTED
  bark group describe bill --max-lag 3h
  fails 7 "'bill' is 2h" bark group describe bill --max-lag 1h --json
  prints '120 0' jq '.lag_ms / 60000 | floor' <<<"$output"
  bark group describe mail --max-lag 1ms
  fails 2 'neither a number' bark group describe bill --max-lag soon
  fails 3 'no group' bark group describe none --max-lag 1
}

@test "a group that has lost unread records is over any limit" {
  bark topic trim t -p 0 --before end --yes
  fails 7 'lost 2 unread offsets' bark group describe bill --max-lag 1h
  fails 7 'lost 2 unread offsets' bark group describe bill --max-lag 100
  bark group describe bill
  bark group describe mail --max-lag 1h
}

@test "a next record that is dated in the future gets a warning" {
  bark produce t -p 0 -v 4 --timestamp 2099-01-01
  fails 0 'further behind than it seems' bark group describe mail --max-lag 1h
  fails 0 'holds back' bark consume t -g mail --to -1s
}

@test "a lag in time that cannot be measured is a failure" {
  bark produce t -p 1 -v damaged
  bark produce t -p 1 -v 5
  sed -i s/damaged/DAMAGED/ "$BARK_DIR"/t-1/*.log
  run bark group describe mail --max-lag 1h
  [[ $status == [15] ]]
}

@test "group describe takes a glob, and then names the groups" {
  prints 'bill bill mail mail' jq -r .group <(bark group describe '*l' --json)
  prints 'false false' jq 'has("group") or has("lag_ms")' <(bark group describe bill --json)
  fails 7 "'bill'" bark group describe '*' --max-lag 0
  contains "$output" mail
  fails 3 'no group matches' bark group describe 'x*'
}

@test "--prometheus has the lag in seconds" {
  # shellcheck disable=SC2016  # $2 is awk's
  prints '120 0 0 0' awk '/^bark_group_lag_seconds/ { print int($2 / 60) }' <(bark inspect --prometheus)
}

@test "topic config takes a glob, and checks an assignment before it changes any topic" {
  bark topic create t2
  bark topic create other
  bark topic config 't*' retention.ms=7d
  fails 2 nonsense bark topic config '*' retention.ms=1d nonsense=1
  prints 't t2' jq -r 'select(.name == "retention.ms" and .source == "topic") | .topic' \
    <(bark topic config '*' --json)
  lacks "$(bark topic config t)" TOPIC
  fails 3 'x*' bark topic config 'x*'
}

@test "the lists take --json" {
  prints '{"topic":"t"}' bark topic list --json
  prints '{"group":"bill"} {"group":"mail"}' bark group list --json
}
