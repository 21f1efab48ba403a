#!/usr/bin/env bats

load helpers
load ../cli/journal

committed() { kcat -C -q -e -b "$KAFKA_BROKERS" -X isolation.level=read_committed -t "$@"; }

@test "a broker that is given our segments serves the same committed records" {
  bark topic create "$t" -c segment.bytes=1k
  events 1 50 | bark produce "$t" -J --atomic --batch-size 500
  append_batches "$t" 7/k1:aborted 8/x:committed 7/abort 8/commit
  bark compact "$t"
  events 51 100 | bark produce "$t" -J --atomic --batch-size 500 -z zstd
  append_batches "$t" 9/k2:aborted y:plain 9/abort 10/z:open y:held
  bark produce "$t" "${b[@]}" </dev/null
  kafka_stop
  rm -f "$KAFKA_DATA/$t-0"/0* "$KAFKA_DATA/.kafka_cleanshutdown"
  cp "$BARK_DIR/$t-0"/*.log "$KAFKA_DATA/$t-0"
  kafka_resume

  bark replay "$t" --format '%o %k %s\n' >ours
  prints '59 ours' wc -l ours
  committed "$t" -f '%o %k %s\n' | diff ours -
}

@test "with -b, --atomic is one Kafka transaction over all topics and dead letters" {
  printf '{"topic":"%s","payload":"%s"}\n' "$t" 1 "$t.other" 2 >input
  { cat input && echo bad; } >with-bad-line
  fails 4 'nothing was stored' bark produce "$t" with-bad-line -J --keep-topic --atomic "${b[@]}"
  bark produce "$t" -v plain "${b[@]}"
  eventually prints plain committed "$t"
  bark produce "$t" with-bad-line -J --keep-topic --atomic --dead-letter "$t.dead" --receipts \
    "${b[@]}" | cut -f 1 >partitions
  prints '0 0 -' cat partitions
  eventually prints 'plain 1' committed "$t"
  eventually prints 2 committed "$t.other"
  eventually prints bad bark replay "$t.dead" "${b[@]}"
  contains "$(bark inspect "$t" -d "$KAFKA_DATA" --records)" '[control: commit]'
  bark produce "$t" input -J --keep-topic "${b[@]}"
  prints '2 2' committed "$t.other"
}
