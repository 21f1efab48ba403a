# Other commands beside a chunk that a pipe has left pending.
# shellcheck disable=SC2154  # run sets $stderr
load helpers

has_pending() { compgen -G "$BARK_DIR/.bark/groups/p/*/*.pending"; }
has_all_once() { bark replay u | sort -n | cmp - <(seq 10); }

lock_destination() {
  bark topic create u -p 2
  seq 10 | bark produce t
  background flock "$BARK_DIR/u-1/bark/append.lock" sh -c 'touch held; sleep 60'
  holder=$pid
  eventually test -e held
}
unlock_destination() {
  kill -KILL -- "-$holder"
  eventually flock -n "$BARK_DIR/u-1/bark/append.lock" true
}

# Leaves a chunk that is stored in partition 0 of u, and not in partition 1, which stays locked.
time_out_half_way() {
  lock_destination
  fails 6 append.lock bark pipe t u -g p --lock-timeout 50ms -- cat
  has_pending
}

@test "deleting the source finishes the chunk first, or changes nothing" {
  time_out_half_way
  fails 6 "a pipe of group 'p' has pending" bark topic delete t --yes --lock-timeout 50ms
  prints 10 bark replay t --count
  unlock_destination
  bark topic delete t --yes
  has_all_once
  run -1 has_pending
}

@test "deleting the source waits for a running pipe" {
  lock_destination
  background bark pipe t u -g p -- cat
  eventually has_pending
  fails 6 'a running pipe' bark topic delete t --yes --lock-timeout 50ms
  unlock_destination
  ends_with 0 "$pid"
  has_all_once
}

@test "a chunk whose source is deleted while its command runs is not stored at all" {
  seq 10 | bark produce t
  fails 3 "topic 't' was deleted" bark pipe t u -g p -- sh -c 'bark topic delete t --yes; cat'
  prints 0 bark replay u --count
}

@test "a new schema on the destination is checked against the chunk" {
  time_out_half_way
  bark replay u | jq -s '{enum: .}' >stored_so_far.json
  fails 6 'has pending' bark topic schema u stored_so_far.json --lock-timeout 50ms
  unlock_destination
  fails 4 'does not meet the schema' bark topic schema u stored_so_far.json
  bark pipe t u -g p -- false
  has_all_once
}

@test "deleting the destination drops the chunk, and the group goes on from its last commit" {
  time_out_half_way
  unlock_destination
  fails 0 'goes on from its last commit' bark topic delete u --yes
  run -1 has_pending
  bark pipe t u -g p -- cat
  has_all_once
}

@test "the chunk is stored once after both topics are altered, and the source is emptied" {
  time_out_half_way
  unlock_destination
  bark topic alter u -p 5
  bark topic alter t -p 2
  bark topic trim t --before end --yes
  fails 1 'left a chunk pending' bark group commit p < <(bark produce t -p 0 -v 11 && bark replay t -J)
  bark cleanup
  has_all_once
  run -1 has_pending
  bark pipe t u -g p -- sed d
  has_all_once
}
