#!/usr/bin/env bats
# Three brokers, and the leader of a partition is killed while records flow.

load ../helpers
load brokers

setup() {
  common_setup
  replicas_resume
  name_cluster_and_topic
  # shellcheck disable=SC2034  # for eventually
  WAIT_SECONDS=90
  bark produce "$t" --partitions 3 "${b[@]}" </dev/null
  eventually is_in_sync "$t"
}

is_in_sync() { [[ $(replica_states "$1" | cut -d' ' -f2 | sort -u) == 3 ]]; }
leaders_of() { replica_states "$1" | cut -d' ' -f1; }

# across_kill NODE-ID FUNCTION: kills a broker that leads a partition of $t, between two spells in
# which the count of records that FUNCTION prints rises. Then it ends the load.
across_kill() {
  eventually has_reached 2000 "$2"
  leaders_of "$t" | grep -x "$1" >/dev/null
  on_replica "$1" kafka_stop KILL
  eventually is_led_by_others "$1"
  eventually has_reached $(($("$2") + 2000)) "$2"
  touch enough
}
has_reached() { (($("$2") >= $1)); }
is_led_by_others() { (($(leaders_of "$t" | grep -cvxe "$1" -e -1) == 3)); }
first_leader() { leaders_of "$t" | sed -n 1p; }

# load_with OPTION...: appends numbers to $t, and keeps them in the file `sent`.
load_with() { count_until_told 100 0.02 | tee sent | bark produce "$t" "$@"; }

@test "the tests use the librdkafka that was asked for" {
  LD_DEBUG=libs bark replay "$t" "${b[@]}" 2>loaded
  grep "calling init: ${KAFKA_LIBRARY_FOLDER:-/.*}/librdkafka.so.1" loaded
}

@test "produce stores each record once, where its receipt says" {
  background load_with --receipts "${b[@]}" >receipts
  acknowledged() { wc -l <receipts; }
  across_kill "$(first_leader)" acknowledged
  ends_with 0 "$pid"
  bark replay "$t" --format '%p\t%o\t%s\n' "${b[@]}" | sort >served
  paste receipts sent | sort | cmp - served
}

@test "consume -g misses nothing, though that broker is its coordinator too" {
  background load_with "${b[@]}"
  producer=$pid
  background bark consume "$t" -g "$t" -f "${b[@]}" >seen
  delivered() { wc -l <seen; }
  eventually has_lines 1 seen
  eventually is_in_sync __consumer_offsets
  across_kill "$(leaders_of __consumer_offsets)" delivered
  ends_with 0 "$producer"
  has_seen_all() { sort -nu seen | cmp - sent; }
  eventually has_seen_all
  kill "$pid"
  ends_with 143 "$pid"
  bark produce "$t" -v last "${b[@]}"
  prints last bark consume "$t" -g "$t" "${b[@]}"
}

@test "mirror -f into the cluster neither loses nor repeats a record" {
  bark topic create "$t" -p 3
  background load_with
  producer=$pid
  background bark mirror "$t" --to "$cluster" -f
  on_cluster() { bark replay "$t" --count "${b[@]}"; }
  across_kill "$(first_leader)" on_cluster
  ends_with 0 "$producer"
  eventually same_as "$BARK_DIR"
  kill "$pid"
  ends_with 143 "$pid"
  bark mirror "$t" --to "$cluster"
  bark replay "$t" "${b[@]}" | sort -n | cmp - sent
}

@test "mirror -f from the cluster neither loses nor repeats a record" {
  background load_with "${b[@]}"
  producer=$pid
  background bark mirror "$t" --source "$cluster" --to copy -f
  copied() { bark replay "$t" --count -d copy; }
  across_kill "$(first_leader)" copied
  ends_with 0 "$producer"
  eventually same_as copy
  kill "$pid"
  ends_with 143 "$pid"
  bark replay "$t" -d copy | sort -n | cmp - sent
}

@test "readers that start while leaders move get every record" {
  seq 3000 | bark produce "$t" "${b[@]}"
  read_until_told() {
    until [[ -e enough ]]; do bark replay "$t" --count "${b[@]}" || return; done
  }
  background read_until_told >counts
  eventually has_lines 1 counts
  on_replica "$(first_leader)" kafka_stop TERM
  replicas_resume
  eventually is_in_sync "$t"
  kafka_tool LeaderElectionCommand --bootstrap-server "$KAFKA_BROKERS" --election-type preferred \
    --all-topic-partitions
  eventually has_lines $(($(wc -l <counts) + 2)) counts
  touch enough
  ends_with 0 "$pid"
  prints 3000 sort -u counts
}
