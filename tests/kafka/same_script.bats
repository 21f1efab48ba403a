#!/usr/bin/env bats

load helpers

# Each command gets the arguments of this function.
script() {
  local options words
  events 1 3000 | bark produce "$t" -J --partitions 3 --receipts -z lz4 "$@"
  printf 'k1:\n' | bark produce "$t" -K: -Z --timestamp @1700003001 "$@"
  printf 'p\nq\0\377\r\n' | bark produce "$t.odd" --whole -k '' -H a=1 -H a= -H b --timestamp @1 "$@"
  bark produce "$t.odd" -v '' --timestamp @2 --no-sync "$@"
  printf '{"id":1}\nbad\n' |
    bark produce "$t.odd" --key-field id --timestamp @3 --dead-letter "$t.dead" "$@" 2>&1
  while read -r options; do
    echo "== $options"
    read -ra words <<<"$options"
    bark "${words[@]}" "$@" 2>&1 || echo "status $?"
  done <<END
replay $t -J
replay $t.odd $t.dead -J
replay $t -p 1 --from 100 --to 110 -K=
replay $t --from 0=800,1=800,2=800 --to -3 --format %p/%o/%T/%h\n
replay $t --from @1700001000 --to @1700001040 -J
replay $t --from @1800000000
replay $t --from -2 -J
replay $t --where n>2990 --grep 9
replay $t -k k3 --count
replay $t --count
replay $t -p 0 --from 99999
replay $t -p 3
replay $t --latest -J
tail $t
tail $t -n 1500 -J
tail $t -n 3 -k k2
tail $t.* -n 2 -J
consume $t -p 2 -n 5
END
}

@test "one script gives the same records with -d and with -b" {
  script -d log >local
  script "${b[@]}" >remote
  diff local remote
  has_lines 7500 remote
  run -1 grep -B 2 '^status 2' remote
}

@test "kcat and Kafka's own consumer read what produce wrote, in each codec" {
  for codec in none gzip snappy lz4 zstd; do
    seq -f "$codec-%g" 200 | tee -a sent | bark produce "$t" -z "$codec" "${b[@]}"
  done
  kcat -C -t "$t" -c 1000 -q "${b[@]}" | diff sent -
  kafka_tool consumer.ConsoleConsumer --bootstrap-server "$KAFKA_BROKERS" --topic "$t" \
    --partition 0 --offset earliest --max-messages 1000 | diff sent -
}

@test "keys go to the partitions that Kafka's own producer chooses" {
  seq -f '%g:x' 100 >keyed
  bark produce "$t" --partitions 7 -K: "${b[@]}" <keyed
  kafka_tool ConsoleProducer --bootstrap-server "$KAFKA_BROKERS" --topic "$t" \
    --reader-property parse.key=true --reader-property key.separator=: <keyed
  prints 200 bark replay "$t" --count "${b[@]}"
  bark replay "$t" --format '%k %p\n' "${b[@]}" | sort -u >places
  prints '100 places' wc -l places
}

@test "a record may be as large as max.message.bytes allows, and a larger one is bad input" {
  topic_tool --create --config max.message.bytes=3000000
  head -c 2999926 /dev/urandom >fits
  bark produce "$t" --whole fits "${b[@]}"
  bark replay "$t" -D '' "${b[@]}" | cmp - fits
  { echo before && head -c 2999927 /dev/zero && printf '\nafter\n'; } >lines
  fails 4 'lines:2: the record takes 3000001 bytes' bark produce "$t" lines "${b[@]}"
  prints before bark tail "$t" -n 1 "${b[@]}"
}

@test "reading and --no-create leave a missing topic missing" {
  fails 3 "no topic '$t'" bark replay "$t" "${b[@]}"
  fails 3 "no topic '$t'" bark produce "$t" --no-create -v 1 "${b[@]}"
  lacks "$(kcat -L "${b[@]}")" "\"$t\""
}

@test "a bounded read ends by itself after a transaction's mark, and before an open transaction" {
  bark produce "$t" -v plain "${b[@]}"
  echo committed | kcat -P -t "$t" -X transactional.id="$t" "${b[@]}"
  eventually prints 'plain committed' bark replay "$t" "${b[@]}"
  prints committed bark tail "$t" -n 1 "${b[@]}"

  mkfifo input
  exec 7<>input
  background kcat -P -t "$t" -X transactional.id="$t" "${b[@]}" <input
  seq 2000 >&7
  eventually prints 1 bark replay "$t" -o 3 -n 1 -X isolation.level=read_uncommitted "${b[@]}"
  bark produce "$t" -v later "${b[@]}"
  prints 'plain committed' bark replay "$t" "${b[@]}"

  # A new producer with the same id aborts what the dead one left open.
  kill -KILL "$pid"
  kcat -P -t "$t" -X transactional.id="$t" "${b[@]}" </dev/null
  eventually prints 'plain committed later' bark replay "$t" "${b[@]}"
  prints 'committed later' bark tail "$t" -n 2 "${b[@]}"
  bark mirror "$t" --source "$cluster" --to archive
  bark mirror "$t" --source "$KAFKA_DATA" --to rescued
  diff <(bark replay "$t" -J "${b[@]}") <(bark replay "$t" -J -d archive)
  diff <(bark replay "$t" -J "${b[@]}") <(bark replay "$t" -J -d rescued)
}

@test "tail -f waits for a topic, follows it into new partitions, and notices its deletion" {
  background bark tail "$t" -f "${b[@]}" >seen 2>errors
  eventually grep -q waiting errors
  bark produce "$t" -v one "${b[@]}"
  eventually prints one cat seen
  topic_tool --alter --partitions 2
  eventually bark produce "$t" -p 1 -v two "${b[@]}"
  eventually prints 'one two' cat seen
  seq 50000 | bark produce "$t" -p 0 "${b[@]}"
  eventually has_lines 50002 seen
  tail -n +3 seen | diff - <(seq 50000)
  topic_tool --delete
  ends_with 3 "$pid"
  contains "$(<errors)" 'was deleted'
}

@test "a listener with SASL works through -X and --kafka-config, and a wrong password is not shown" {
  login=(-X security.protocol=sasl_plaintext -X sasl.mechanism=PLAIN -X sasl.username=tester)
  bark produce "$t" -v hello -b "$KAFKA_SASL_BROKERS" "${login[@]}" -X sasl.password="$KAFKA_PASSWORD"
  printf '%s\n' "${login[@]}" "sasl.password=$KAFKA_PASSWORD" | grep '=' >settings
  prints hello bark replay "$t" -b "$KAFKA_SASL_BROKERS" --kafka-config settings
  cat >java <<END
security.protocol=SASL_PLAINTEXT
sasl.mechanism=PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username\\="tester" password\\="$KAFKA_PASSWORD";
ssl.endpoint.identification.algorithm=
END
  prints hello bark replay "$t" -b "$KAFKA_SASL_BROKERS" --kafka-config java
  bark mirror "$t" --source "kafka://$KAFKA_SASL_BROKERS" --to copy --kafka-config settings
  prints hello bark replay "$t" -d copy
  run -1 grep -r "$KAFKA_PASSWORD" copy

  fails 1 'cannot log in' bark replay "$t" -b "$KAFKA_SASL_BROKERS" --kafka-config settings \
    -X sasl.password=hunter2 -X debug=all
  lacks "$stderr" hunter2
  fails 1 security.protocol bark replay "$t" -b "$KAFKA_SASL_BROKERS"
}

@test "TLS works with the broker's certificate, and is refused without it" {
  printf '%s\n' security.protocol=sasl_ssl sasl.mechanism=PLAIN sasl.username=tester \
    "sasl.password=$KAFKA_PASSWORD" >settings
  secure=(-b "$KAFKA_TLS_BROKERS" --kafka-config settings)
  fails 1 certificate bark produce "$t" -v spoofed "${secure[@]}"
  echo "ssl.ca.location=$KAFKA_FOLDER/broker.crt" >>settings
  bark produce "$t" -v hello "${secure[@]}"
  prints hello bark consume "$t" -g "$t" "${secure[@]}"
}
