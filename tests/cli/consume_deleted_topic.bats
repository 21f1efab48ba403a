# A topic is deleted under consume or pipe.
# shellcheck disable=SC2016,SC2154  # children expand these, and run sets $stderr
load helpers

has_values() { prints "$1" sh -c '{ cat out; bark replay u 2>/dev/null; } | sort -n'; }

# outlives_deletion ARGUMENT...: a follower of 'x*' that prints to stdout, or pipes into u.
outlives_deletion() {
  seq 2 | bark produce x1 --partitions 2
  bark produce x2 -v 3
  background bark "$@" >out 2>err
  eventually has_values '1 2 3'
  bark topic delete x1 --yes
  eventually grep -q "topic 'x1' was deleted" err
  bark produce x2 -v 4
  bark produce x1 -v 5
  eventually has_values '1 2 3 4 5'
  prints 1 grep -c '' err
  kill "$pid"
  ends_with 143 "$pid"
}

@test "a member goes on without a deleted topic, and reads a new one of its name" {
  outlives_deletion consume 'x*' -f -g g
  prints 0 bark consume 'x*' -g g --count
}
@test "so does a member that runs a command" { outlives_deletion consume 'x*' -f -g g -- cat; }
@test "so does a command with no group" { outlives_deletion consume 'x*' -f -- cat; }
@test "so does a pipe" { outlives_deletion pipe 'x*' u -f -g g -- cat; }

@test "a run to the end goes on when a topic is deleted in mid-chunk" {
  delete_x1='bark topic delete x1 --yes 2>/dev/null; cat'
  seq 3 4 | bark produce x2
  seq 2 | bark produce x1
  fails 0 "topic 'x1' was deleted" bark pipe 'x*' u -g p --each -- sh -c "$delete_x1"
  prints '3 4' bark replay u
  seq 2 | bark produce x1
  fails 0 "topic 'x1' was deleted" bark consume 'x*' -g g --each -- sh -c "$delete_x1"
  [[ $output == $'1\n3\n4' ]]
}

@test "a topic that was given by name is still a failure" {
  bark produce x1 -v 1
  bark produce x2 -v 2
  background bark consume 'x*' x1 -f -g g >out
  eventually has_values '1 2'
  bark topic delete x1 --yes
  ends_with 3 "$pid"
}
