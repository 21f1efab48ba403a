# shellcheck shell=bash
# A cluster of three real brokers on loopback, each also a controller. Its topics have three
# replicas, of which two must be in sync. Source ../broker.bash first.

# replicas_start FOLDER: returns once all three serve. Sets $KAFKA_BROKERS and $KAFKA_REPLICAS.
replicas_start() {
  local ports node id
  read -ra ports < <(free_ports 6)
  id=$(kafka_new_id)
  mkdir -p "$1"/{1,2,3}
  KAFKA_REPLICAS=$(realpath "$1")
  export KAFKA_REPLICAS KAFKA_BROKERS=127.0.0.1:${ports[0]},127.0.0.1:${ports[1]},127.0.0.1:${ports[2]}
  for node in 1 2 3; do
    cat >"$1/$node/server.properties" <<END
process.roles=broker,controller
node.id=$node
controller.quorum.voters=1@127.0.0.1:${ports[3]},2@127.0.0.1:${ports[4]},3@127.0.0.1:${ports[5]}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:${ports[node - 1]},CONTROLLER://127.0.0.1:${ports[node + 2]}
advertised.listeners=PLAINTEXT://127.0.0.1:${ports[node - 1]}
log.dirs=$KAFKA_REPLICAS/$node/data
log.retention.ms=-1
log.cleaner.dedupe.buffer.size=8388608
auto.create.topics.enable=false
default.replication.factor=3
min.insync.replicas=2
replica.fetch.backoff.ms=100
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=300
broker.session.timeout.ms=3000
END
    on_replica "$node" kafka_format "$id" || return
  done
  replicas_resume
}

# on_replica NODE-ID FUNCTION [ARGUMENT...]: runs a function of broker.bash for one of the three.
on_replica() { KAFKA_FOLDER=$KAFKA_REPLICAS/$1 "${@:2}"; }

# Starts those that are not running, and returns once all three serve.
replicas_resume() {
  local node
  for node in 1 2 3; do
    on_replica "$node" kafka_is_running || on_replica "$node" kafka_launch
  done
  for node in 1 2 3; do on_replica "$node" kafka_await "$node" || return; done
}

replicas_stop() {
  local node
  [[ -n ${KAFKA_REPLICAS:-} ]] || return 0
  for node in 1 2 3; do on_replica "$node" kafka_stop KILL; done
}

# replica_states TOPIC: a line for each partition, with its leader and its number of replicas in sync.
replica_states() {
  kcat -b "$KAFKA_BROKERS" -L -t "$1" -m 2 2>/dev/null |
    awk '$1 == "partition" { print $4 + 0, split($8, ids, /[0-9]+/) - 1 }'
}
