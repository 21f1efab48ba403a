#!/usr/bin/env bats
# Kafka reads our files, and we read a broker's.

load helpers

@test "DumpLogSegments finds every batch valid: in each codec, and after compact, repair, pipe and mirror" {
  for codec in none gzip snappy lz4 zstd; do
    events 1 300 | bark produce "$codec" -J -z "$codec" --batch-size 2k
    events 1 300 | bark produce compacted -J -z "$codec" --batch-size 2k
  done
  printf 'k1:\n' | bark produce compacted -K: -Z
  bark compact compacted
  bark pipe lz4 piped -g copier -- cat
  events 1 300 | bark produce repaired -J --batch-size 2k
  printf XXXX | dd of="$BARK_DIR/repaired-0/00000000000000000000.log" bs=1 seek=3000 conv=notrunc
  bark repair repaired
  bark mirror zstd --to copy --from 7

  files=$(find "$BARK_DIR" copy -name '*.log' -not -path '*/bark/*' -size +0 | paste -sd,)
  kafka_tool DumpLogSegments --deep-iteration --files "$files" >dump 2>errors
  # It says as much of any compacted log, a broker's own too.
  run -1 grep -vE '^Non-consecutive offsets in | is followed by ' errors
  batches=$({ bark inspect -d copy zstd --batches --json &&
    bark topic list | xargs -I{} bark inspect {} --batches --json; } | wc -l)
  ((batches > 30))
  (($(grep -c 'isvalid: true' dump) >= batches))
  run -1 grep -E 'isvalid: false|invalid bytes' dump
  records=$(($(bark replay '*' -J --count) + $(bark replay zstd -d copy --count)))
  prints "$records" grep -c '^| offset' dump
}

@test "a broker serves our copied segments, gaps and all, and appends after them" {
  bark topic create "$t" -c segment.bytes=4k
  for codec in none gzip snappy lz4 zstd; do
    seq -f "$codec%g:x" 100 | bark produce "$t" -K: -z "$codec"
    events 1 200 | bark produce "$t" -J -z "$codec" --batch-size 1k
  done
  printf 'k1:\n' | bark produce "$t" -K: -Z
  bark compact "$t" --drop-tombstones
  bark produce "$t" "${b[@]}" </dev/null
  kafka_stop
  rm "$KAFKA_DATA/$t-0"/0* "$KAFKA_DATA/.kafka_cleanshutdown"
  cp -r "$BARK_DIR/$t-0"/* "$KAFKA_DATA/$t-0"
  kafka_resume

  bark replay "$t" -J >ours
  prints '506 ours' wc -l ours
  bark replay "$t" -J "${b[@]}" | diff ours -
  bark tail "$t" -n 20 -J "${b[@]}" | diff <(tail -n 20 ours) -
  kafka_tool consumer.ConsoleConsumer --bootstrap-server "$KAFKA_BROKERS" --topic "$t" \
    --partition 0 --offset earliest --max-messages 506 | diff <(bark replay "$t") -
  prints $'0\t1501' bark produce "$t" -v more --receipts "${b[@]}"
}

@test "a broker that is killed in mid-produce: its disk has all that was acknowledged, and its restart loses and repeats nothing" {
  load_broker() { count_until_told 5000 | tee sent | bark produce "$t" --partitions 2 --receipts "${b[@]}"; }
  background load_broker >receipts
  eventually has_lines 50000 receipts
  kafka_stop KILL
  acknowledged=$(wc -l <receipts)

  paste receipts sent | head -n "$acknowledged" | sort >promised
  bark replay "$t" -d "$KAFKA_DATA" --format '%p\t%o\t%s\n' | sort >on-disk
  prints '' comm -23 promised on-disk
  bark mirror "$t" --source "$KAFKA_DATA" --to rescued
  bark replay "$t" -d rescued --format '%p\t%o\t%s\n' | sort | cmp - on-disk

  kafka_resume
  WAIT_SECONDS=90 eventually has_lines $((acknowledged + 50000)) receipts
  touch enough
  ends_with 0 "$pid"
  bark replay "$t" --format '%p\t%o\t%s\n' "${b[@]}" | sort >served
  paste receipts sent | sort | cmp - served
  prints '' comm -23 on-disk served

  # The rescued copy belongs to the cluster, and so can go on from there.
  bark mirror "$t" --source "$cluster" --to rescued
  bark replay "$t" -d rescued --format '%p\t%o\t%s\n' | sort | cmp - served
}
