#!/usr/bin/env bats
# What -b does with no cluster to talk to. tests/kafka has the rest.

load helpers
load ../kafka/broker

setup() {
  common_setup
  nobody=127.0.0.1:$(free_ports 1)
}

@test "each command says that a cluster cannot be reached, and makes no directory" {
  for command in 'produce t -v 1' 'consume t' 'tail t' 'replay t'; do
    read -ra words <<<"$command"
    fails 1 "cannot reach kafka://$nobody" bark "${words[@]}" -b "$nobody"
    contains "$stderr" 'Connection refused'
  done
  fails 1 "cannot reach kafka://$nobody" bark mirror t --source "kafka://$nobody" --to "$BARK_DIR"
  [[ ! -e $BARK_DIR ]]
}

@test "a server that never answers times out" {
  background /usr/bin/python3 -uc '
import signal, socket
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1])
signal.pause()' >port
  eventually test -s port
  fails 1 'cannot reach' bark replay t -b "127.0.0.1:$(<port)" -X socket.connection.setup.timeout.ms=1000
}

@test "a local command does not load librdkafka" {
  LD_DEBUG=files bark produce t -v 1 2>local
  LD_DEBUG=files bark replay t -b "$nobody" 2>remote || true
  lacks "$(<local)" librdkafka
  contains "$(<remote)" librdkafka
}

@test "an option that cannot work on a cluster is refused by name" {
  fails 2 '--expect-offset' bark produce t -b "$nobody" --expect-offset 0 -v 1
  fails 2 '--expect-key-offset' bark produce t -b "$nobody" -k a --expect-key-offset none -v 1
  fails 2 '--dir' bark replay t -b "$nobody" -d .
  fails 2 '--brokers' bark replay t -X client.id=me
  fails 2 'acks cannot be changed' bark produce t -b "$nobody" -X acks=1 -v 1
  fails 2 'No such configuration property' bark replay t -b "$nobody" -X no.such.thing=1
}

@test "a list of brokers that is empty or malformed is refused" {
  for brokers in '' "$nobody," 127.0.0.1:port 127.0.0.1:99999 "http://$nobody"; do
    fails 2 'is not a list of brokers' bark replay t -b "$brokers"
  done
}

@test "no message shows a secret" {
  printf 'sasl.username=me\nsasl.password hunter2\n' >no-equals
  printf 'sasl.jaas.config=Login required password="hunter2";\n' >java
  for options in '-X hunter2' '-X sasl.password:hunter2=' '-X sasl.pasword=hunter2' \
    '-X ssl.key.pem=hunter2 -X security.protocol=ssl' '--kafka-config no-equals' \
    '--kafka-config java' "-b me:hunter2@$nobody"; do
    read -ra words <<<"$options"
    fails 2 'bark: ' bark replay t -b "$nobody" "${words[@]}"
    lacks "$stderr" hunter2
  done
  fails 1 'cannot reach' bark replay t -b "$nobody" -X debug=all -X sasl.password=hunter2
  lacks "$stderr" hunter2
}

@test "a file of settings may be a pipe, and be shared with other clients" {
  fails 1 "cannot reach kafka://$nobody" bark replay t -b "$nobody" \
    --kafka-config <(printf '\357\273\277# ours\r\n\r\n client.id = me \r\nenable.auto.commit=true\r\n')
  contains "$stderr" ':4: enable.auto.commit is ignored'
  fails 1 'cannot reach' bark replay t -b "$nobody" \
    --kafka-config <(echo ssl.endpoint.identification.algorithm=)
  contains "$stderr" 'set it to none'
  printf '\n\nlinger.ms=soon\n' >settings
  fails 2 'settings:3: ' bark replay t -b "$nobody" --kafka-config settings
  fails 1 missing bark replay t -b "$nobody" --kafka-config missing
}
