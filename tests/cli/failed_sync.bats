#!/usr/bin/env bats
# Records whose sync failed are held back until a writer has written them again.

load helpers
load faults

# fail_a_sync OPTION...: stores "one" in t, and then "two" with a sync that fails.
fail_a_sync() {
  can_trace
  bark produce t -k a -v one "$@"
  fails 1 "run 'bark repair t' before you look" \
    inject fdatasync:error=EIO:when=1 bark produce t -k a -v two "$@"
  prints one bark replay t
}

@test "every command that writes to the topic first stores what was held back" {
  echo x | bark produce source
  while read -r -u 4 -a command; do
    fail_a_sync
    run bark "${command[@]}"
    prints 'one two' bark replay t -k a
    bark topic delete t --yes
  done 4<<-EOF
		produce t /dev/null
		produce t -k a -v two --expect-key-offset 0
		produce t -v two --expect-offset 1
		pipe source t -g g -- cat
		cleanup t
		repair t
		compact t --erase -k nobody --yes
		topic trim t --before 0 --yes
	EOF
}

@test "a producer recovers a partition that it does not write to, and says what it stored" {
  bark topic create t -p 2
  fail_a_sync -p 1
  fails 0 "stored offset 1 of partition 1 of 't', which a failed sync had held back" bark produce t -p 0 -v other
  prints 'one two' bark replay t -p 1
  run bark produce t -p 0 -v again
  [[ -z $output ]]
}

@test "a conditional append that is sent again is refused, and its record can be read" {
  fail_a_sync
  rm "$BARK_DIR/.bark/topics/t/sync-failed"
  fails 7 'its newest is at offset 1' bark produce t -k a -v two --expect-key-offset 0
  prints 'one two' bark replay t
  bark produce t -k a -v three --expect-key-offset 1
}

@test "a mirror recovers its copy, and repeats nothing" {
  can_trace
  bark produce t -v one
  bark mirror t --to copy
  bark produce t -v two
  for ((n = 1; ; n++)); do
    rm -rf attempt
    cp -a copy attempt
    run inject "fdatasync:error=EIO:when=$n" bark mirror t --to attempt
    grep -q INJECTED trace || break
    bark mirror t --to attempt
    prints 'one two' bark -d attempt replay t
    bark -d attempt inspect --verify
  done
  ((n > 1))
}

@test "--verify and the metrics report a failed sync until it is recovered" {
  fail_a_sync
  fails 5 '1 finding' bark inspect --verify
  contains "$output" 'a sync failed'
  contains "$(bark inspect --prometheus)" 'bark_partition_sync_failed{topic="t",partition="0"} 1'
  bark repair t
  bark inspect --verify
  contains "$(bark inspect --prometheus)" 'bark_partition_sync_failed{topic="t",partition="0"} 0'
}
