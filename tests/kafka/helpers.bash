# For the tests that tests/kafka/run starts. They share one broker, so each has topics of its own.
#
# shellcheck disable=SC2034  # the tests use these variables

load ../cli/helpers
load broker

setup() {
  common_setup
  kafka_is_running || kafka_resume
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

has_lines() { (($(wc -l <"$2") >= $1)); }
