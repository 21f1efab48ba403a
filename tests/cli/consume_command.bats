# shellcheck disable=SC2016  # the children expand these
load helpers

@test "a command gets chunks, with a group or without" {
  seq 5 | bark produce t
  prints '2 2 1' bark consume t --chunk 2 -- wc -l
  prints '2 1' bark consume t -g g --chunk 2 -n 3 -- wc -l
  prints '4 5' bark consume t -g g -- cat
  fails 2 'needs a command' bark consume t --each
}

@test "--each describes the record in the environment, as far as that can hold it" {
  printf 'k:1\n\0:2\n' | bark produce t -K: --timestamp @1767225600
  BARK_KEY=stale prints 't 0 0 1767225600000 k t 0 1 1767225600000 none' bark consume t --each -- \
    sh -c 'echo $BARK_TOPIC $BARK_PARTITION $BARK_OFFSET $BARK_TIMESTAMP ${BARK_KEY-none}'
}

@test "a chunk is committed only if its command succeeds, after any retries" {
  seq 4 | bark produce t
  fails 1 "offsets 2 to 3 of partition 0 of 't'" bark consume t -g g --chunk 2 -- grep -q 1
  bark consume t -g g --retries 1 -- sh -c 'mkdir tried && exit 1; cat' >out
  prints '3 4' cat out
}

@test "records that fail alone are parked, but not for a command that cannot start or exits 75" {
  seq 4 | bark produce t -k key
  fails 1 "cannot run './nope'" bark consume t -g g --dead-letter dead -- ./nope
  fails 1 'nothing was parked' bark consume t -g g --dead-letter dead -- sh -c 'exit 75'
  bark consume t -g g --dead-letter dead -- sh -c '! grep -q 3'
  contains "$(bark replay dead --format '%k %s %h')" \
    "key 3 bark.error='sh' exited with status 1,bark.source=t:0:2,"
  prints '' bark consume t -g g
}

@test "a child has no descriptor of ours, and may ignore its input or print a lot" {
  seq 200000 | bark produce t
  bark consume t -g g -n 1 -- sh -c 'ls -l /proc/$$/fd' >descriptors
  lacks "$(cat descriptors)" "$BARK_DIR"
  lacks "$(cat descriptors)" anon_inode
  prints 2 bark consume t -g g -n 1 -- cat <<<ours
  bark consume t -g g --chunk 200000 -- true
  bark pipe t u -g p --chunk 200000 -- seq 300000
  prints 300000 bark replay u --count
}

@test "a chunk waits to fill" {
  bark produce t -v 1
  background bark consume t -g g -f --chunk 3 --chunk-wait 1h -- wc -l >out
  eventually prints g bark group list
  seq 3 | bark produce t
  eventually prints 3 cat out
  prints 4 bark consume t --timeout 10ms --chunk-wait 50ms -- wc -l
}

@test "a signal reaches the child, whose chunk is neither committed nor parked" {
  bark produce t -v 1
  background bark consume t -g g --dead-letter dead -- \
    sh -c 'trap "touch told; exit 1" TERM; touch running; while sleep 0.02; do :; done'
  eventually test -e running
  kill -TERM "$pid"
  ends_with 143 "$pid"
  [[ -e told ]]
  prints 0 bark replay dead --count
  prints 1 bark consume t -g g
}
