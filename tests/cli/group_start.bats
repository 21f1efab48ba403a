# Where a group starts, and the options of consume, pipe and group reset that can have no effect.
# shellcheck disable=SC2154  # run sets $stderr
load helpers

is_silent() {
  fails 0 '' "$@"
  [[ -z $stderr ]] || complain "$* said: $stderr"
}

# A group has started at the end of t, and t has then gained a record in a new partition.
add_partitions_after_first_commit() {
  seq 3 | bark produce t
  prints '' bark consume t -g g --from end
  bark topic alter t -p 3 2>/dev/null
  bark produce t -p 2 -v new
}

@test "an added partition is read whole after a run on another added one" {
  add_partitions_after_first_commit
  prints '' bark consume t -g g --from end -p 1
  prints 1 bark consume t -g g --from end --count
  prints new bark consume t -g g --from end --no-commit
  prints new bark consume t -g g --from end
}

@test "an added partition is read whole after a reset of another" {
  add_partitions_after_first_commit
  bark group reset g t -p 1 --to end
  bark pipe t u -g g --from end
  prints new bark replay u
}

@test "an added partition is read whole after group commit in another" {
  add_partitions_after_first_commit
  bark produce t -p 1 -v other
  bark replay t -p 1 -J | bark group commit g
  prints new bark consume t -g g --from end
}

@test "--from applies to every partition that is there at the group's first commit" {
  seq 3 | bark produce t
  bark consume t -g g --no-commit >/dev/null
  bark topic alter t -p 3 2>/dev/null
  bark produce t -p 2 -v old
  prints '' bark consume t -g g --from end -p 0
  prints '' bark consume t -g g --from end
}

@test "a --from that cannot move the group gets one warning, which shows the reset" {
  seq 4 | bark produce t --partitions 2
  is_silent bark consume t -g g --from -3d
  fails 0 "run 'bark group reset g t --to -3d'" bark consume t -g g --from -3d
  [[ -z $output && $stderr != *$'\n'* ]]
  fails 0 "'bark group reset g t -p 1 --to 0'" bark consume t -g g -p 1 --from 0 --count
  fails 0 "'bark group reset g t --to -1'" bark pipe t u -g g --from -1
}

@test "a script may repeat --from end or --from beginning" {
  seq 4 | bark produce t --partitions 2
  bark consume t -g g -p 0 >/dev/null
  is_silent bark consume t -g g --from 1=1
  is_silent bark consume t -g g --from end
  is_silent bark consume t -g g --from-beginning
  is_silent bark pipe t u -g g --from beginning
}

@test "group reset warns when it makes a group, or moves nothing" {
  seq 4 | bark produce t --partitions 2
  bark produce other -v 1
  bark consume t -g billing >/dev/null
  is_silent bark group reset billing t --to -3d
  fails 0 "did you mean 'billing'" bark group reset biling t --to -3d --dry-run
  fails 0 "group 'typo' is new ('bark group delete typo'" bark group reset typo t --to -3d
  prints 'billing typo' bark group list
  fails 0 "had no offsets in 'other'" bark group reset billing other --to end
  fails 0 'nothing moves' bark group reset billing t -p 0 --to 1=1
}

@test "options of consume and pipe that have no effect get a warning" {
  seq 2 | bark produce t
  fails 0 'ignoring --json, --retries' bark pipe t u -g p -J --retries 2
  fails 0 "'bark topic alter u -p 4'" bark pipe t u -g p --partitions 4
  is_silent bark pipe t u -g p --partitions 1
  fails 0 'no effect without -f' bark consume t --chunk-wait 1s -- cat
}
