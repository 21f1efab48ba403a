# For the tests that tests/kafka/run starts. They share their brokers, so each has topics of its own.
#
# shellcheck disable=SC2034  # the tests use these variables

load "${BASH_SOURCE[0]%/*}/../cli/helpers"
load "${BASH_SOURCE[0]%/*}/broker"

setup() {
  common_setup
  kafka_is_running || kafka_resume
  name_cluster_and_topic
}

name_cluster_and_topic() {
  b=(-b "$KAFKA_BROKERS")
  cluster=kafka://$KAFKA_BROKERS
  t=t$BATS_SUITE_TEST_NUMBER
}

# events FIRST LAST: envelopes with seven keys, a header, and times that go back and forth.
events() {
  seq "$1" "$2" | awk '{
    printf "{\"key\":\"k%d\",\"ts\":%.0f,\"headers\":{\"n\":\"%d\"},\"payload\":{\"n\":%d}}\n",
      $1 % 7, 1700000000000 + $1 * 1000 - ($1 % 5 == 0) * 30500, $1, $1 }'
}

# topic_tool ARGUMENT...: Kafka's own, on the topic $t.
topic_tool() { kafka_tool TopicCommand --bootstrap-server "$KAFKA_BROKERS" --topic "$t" "$@"; }

# The cluster has the records of the directory $1, at the same partitions and offsets.
same_as() { diff <(bark replay "$t" -J -d "$1") <(bark replay "$t" -J "${b[@]}"); }

# count_until_told STEP [PAUSE]: prints 1, 2, 3..., STEP at a time, until the file `enough` exists.
count_until_told() {
  local last
  for ((last = $1; ; last += $1)); do
    seq $((last - $1 + 1)) "$last"
    [[ ! -e enough ]] || return 0
    sleep "${2:-0}"
  done
}

has_lines() { (($(wc -l <"$2") >= $1)); }
