#!/usr/bin/env bats
# Readers learn of offsets that a mirror skipped or repair gave up.

load helpers

gap="partition 0 of 't' lacks offsets 3 to 5"

# The copy gets records 1 to 3 and 7 to 9.
setup() {
  common_setup
  seq 3 | bark produce t
  bark mirror t --to copy
  bark consume t -d copy -g g
  seq 4 9 | bark produce t
  bark topic trim t --before 6 --yes
  bark mirror t --to copy --skip-missing
}

lost() { bark group describe g -d "$1" --json | jq .lost; }

@test "a group on the copy counts the gap as lost, and is warned once when it passes" {
  prints 3 lost copy
  fails 0 "$gap" bark consume t -d copy -g g
  [[ $output == $'7\n8\n9' && $stderr != *$'\n'* ]]
  prints 0 lost copy
  prints '3 6' jq '.lost[] | .start_offset, .end_offset' <(bark inspect t -d copy --json)
}

@test "every reader that passes the gap is warned, also after compaction, and no other" {
  bark compact t -d copy --force
  for command in replay 'replay --count' 'replay --latest' 'replay --grep 9' tail 'consume -- cat'; do
    read -ra words <<<"$command"
    fails 0 "$gap" bark -d copy "${words[0]}" t "${words[@]:1}"
  done
  fails 0 "$gap" bark -d copy pipe t u -g p
  for range in --to=3 --from=6; do
    run -0 --separate-stderr bark replay t -d copy "$range"
    [ -z "$stderr" ]
  done
}

@test "a copy of the copy keeps the gap" {
  fails 0 "$gap" bark mirror t -d copy --to second
  fails 0 "$gap" bark replay t -d second
}

@test "a follower of the copy is warned of a gap that comes while it waits" {
  background bark consume t -d copy --from 8 -f >got 2>said
  eventually grep -qx 9 got
  seq 10 12 | bark produce t
  bark topic trim t --before 11 --yes
  bark mirror t --to copy --skip-missing
  eventually grep -qx 12 got
  eventually grep -q 'lacks offsets 9 to 10' said
}

@test "what repair gave up is reported in the same way" {
  for value in a b c; do bark produce r -v "$value"; done
  bark group reset g r --to beginning
  printf X | dd of="$BARK_DIR/r-0/00000000000000000000.log" bs=1 seek=135 conv=notrunc status=none
  bark repair r
  prints 1 lost "$BARK_DIR"
  fails 0 "partition 0 of 'r' lacks offset 1" bark consume r -g g
}
