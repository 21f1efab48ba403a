# produce --atomic and --keep-topic
# shellcheck disable=SC2154  # run sets $stderr
load helpers
load faults
load journal

envelopes() { printf '{"topic":"%s","payload":"%s"}\n' "$@"; }

@test "all of the input is one transaction, whose marker takes an offset" {
  bark produce t -v before
  prints $'0\t1 0\t2' bark produce t --atomic --receipts -v a -v b
  bark produce t --atomic </dev/null
  bark produce t -v after
  prints '0:before 1:a 2:b 4:after' bark replay t --format '%o:%s\n'
  prints 4 bark replay t --count
  prints 'b after' bark tail t -n 2
  contains "$(bark inspect t --records)" '[control: commit]'
  bark inspect --verify
  prints '' journal_files
}

@test "a bad line, a signal or a kill stores nothing, in any topic" {
  fails 4 'stdin:3: ' bark produce t -J --keep-topic --atomic < <(envelopes a 1 b 2 && echo bad)
  contains "$stderr" 'nothing was stored'
  mkfifo fifo
  for signal in TERM KILL; do
    background bark produce t fifo --atomic --batch-size 1
    exec 5>fifo
    seq 3 >&5
    eventually has_entry staging
    bark produce t -v "$signal"
    kill -s "$signal" "$pid"
    eventually has_ended "$pid"
    exec 5>&-
  done
  prints 'TERM KILL' bark replay t a b
  bark cleanup
  prints '' journal_files
}

@test "with --on-error or --dead-letter, the rest is stored, and the dead letters with it" {
  prints $'0\t0 -\t- 0\t1' bark produce t -K: -p 0 --atomic --dead-letter dead --receipts <<<$'a:1\nbad\nb:2'
  prints bad bark replay dead
  fails 0 'skipped 1 bad line, and stored 1 record' bark produce t -K: --atomic --on-error skip <<<$'bad\nc:3'
  prints '1 2 3' bark replay t
}

@test "--keep-topic sends each envelope to its topic, with receipts in the input's order" {
  { envelopes a 1 b 2 a 3 && echo '{"payload":"4"}' && echo '{"topic":null,"payload":"5"}'; } >input
  for mode in '' --atomic --once=job; do
    export BARK_DIR=$PWD/log$mode
    prints $'0\t0 0\t0 0\t1 0\t0 0\t1' bark produce t input -J --keep-topic --receipts $mode
    prints 'a:1 a:3 b:2 t:4 t:5' sh -c "bark replay '*' --format '%t:%s\n' | sort"
  done
  bark produce t input -J --keep-topic --once job
  prints 5 bark replay '*' --count
}

@test "--keep-topic copies a directory, and each topic's own rules hold" {
  seq 4 | bark produce a --partitions 2 -k k
  bark produce b -v '"text"'
  bark replay '*' -J >all
  bark produce a all -d copy -J --keep-topic --keep-partition --partitions 2
  bark replay '*' -J -d copy | cmp - all
  echo '{"type":"number"}' | bark topic create strict --schema -
  fails 4 "stdin:2: the value does not meet the schema of 'strict'" \
    bark produce t -J --keep-topic < <(envelopes strict 1 strict x)
  fails 4 "'../x' is not a valid topic name" bark produce t -J --keep-topic < <(envelopes ../x 1)
  fails 3 "no topic 'new'" bark produce t -J --keep-topic --no-create < <(envelopes t 1 new 2)
  contains "$stderr" 'stored 1 record; go on from line 2'
  fails 2 --json bark produce t --keep-topic
}

@test "readers stop at an unfinished transaction, with a note, and inspect lists it" {
  bark produce t --partitions 2 -p 0 -v before
  leave_transaction_unfinished
  for reader in replay tail consume 'consume -g g'; do
    # shellcheck disable=SC2086  # it has several words
    fails 0 'a transaction is open' bark $reader t
    prints before echo "$output"
  done
  bark inspect t --json >report
  prints '1 committed 3 false' jq -r '.open_transactions[].start_offset, (.journal_entries[] | .state, .records, .running)' report
  fails 0 'is unfinished' bark inspect --verify
}

@test "the next writer finishes its own partition's part, and no other" {
  leave_transaction_unfinished
  bark produce t -p 0 -v next
  prints '1 2 next' bark replay t
  has_entry commit
  bark produce t -p 1 -v last
  prints '3 last' bark replay t -p 1
  prints '' journal_files
}

@test "cleanup, repair, erasure and the same command with --once each finish the whole transaction" {
  for command in cleanup 'repair t' 'compact t --erase -k none --yes' \
    'produce t envelopes -J --keep-partition --atomic --once job'; do
    leave_transaction_unfinished --once job
    # shellcheck disable=SC2086  # it has several words
    bark $command
    prints '1 2 3' sh -c 'bark replay t | sort'
    prints '' journal_files
    bark topic delete t --yes
  done
}

@test "a dry run finishes nothing, and a part whose topic is deleted is dropped with a warning" {
  bark topic create a && bark topic create b
  hold_lock a-0
  fails 1 committed bark produce a -J --keep-topic --atomic --lock-timeout 50ms < <(envelopes a 1 b 2)
  release_lock
  bark cleanup --dry-run
  bark repair b --dry-run
  prints '' bark replay b
  fails 0 "topic 'a' was deleted" bark topic delete a --yes
  prints 2 bark replay b
  prints '' journal_files
}

@test "a damaged entry is reported, and repair gives it up and aborts its transaction" {
  leave_transaction_unfinished
  entry=$(has_entry commit)
  flip_bit "$entry" 290
  fails 5 "'bark repair t' gives it up" bark cleanup
  run -5 bark inspect --verify
  contains "$output" "$entry: it is unreadable"
  bark topic create other
  contains "$(bark repair other)" 'has no journal entry; fix: abort it'
  bark inspect --verify
  bark produce t -p 0 -v next
  prints next bark replay t
  fails 1 'remove what is in quarantine' bark compact t --erase -k c --yes
}

@test "a schema that is registered while the input is staged makes it fail" {
  mkfifo fifo
  background bark produce t fifo --atomic --batch-size 1 2>said
  exec 5>fifo
  seq 2 >&5
  eventually has_entry staging
  echo '{"type":"object"}' | bark topic schema t -
  exec 5>&-
  ends_with 1 "$pid"
  contains "$(<said)" 'got a new schema'
  prints 0 bark replay t --count
}

@test "memory does not grow with the input" {
  skip_if_sanitized
  needs /usr/bin/time
  yes "$(printf '%0200d' 0)" | head -n 750000 |
    /usr/bin/time -f %M -o peak bark produce t --partitions 100 --atomic
  (($(<peak) < 64 * 1024))
  prints 750000 bark replay t --count
  yes "$(printf '%0100000d' 0)" | head -n 1000 |
    /usr/bin/time -f %M -o peak bark produce u --partitions 1000 --atomic
  (($(<peak) < 64 * 1024))
}

@test "a partition that the user may not write to is found before anything is decided" {
  open_to_others
  bark topic create mine && bark topic create theirs
  chown -R 60001 "$BARK_DIR/.bark" "$BARK_DIR/mine-0"
  fails 1 'Permission denied; nothing was stored' \
    bark_as 60001 60001 produce mine -J --keep-topic --atomic < <(envelopes mine 1 theirs 2)
  bark cleanup
  prints 0 bark replay mine theirs --count
}

@test "cleanup waits for a writer that is finishing one part" {
  leave_transaction_unfinished
  hold_lock t-1
  background bark produce t -p 1 -v next
  eventually grep -q "OFDLCK.*:$(stat -c %i "$(has_entry commit)") " /proc/locks
  fails 6 'stuck in a part' bark cleanup --lock-timeout 50ms
  release_lock
  bark cleanup
  ends_with 0 "$pid"
  prints 4 bark replay t --count
}

@test "a group that has read a transaction's last record loses nothing when its marker is dropped" {
  seq 3 | bark produce t --atomic
  prints '1 2 3' bark consume t -g counted -n 3
  bark consume t -g manual -J --no-commit | bark group commit manual
  bark topic trim t --before end --yes
  bark produce t -v 4
  prints 4 bark consume t -g counted
  prints 4 bark consume t -g manual
}

without_room_for_both_copies() {
  mkdir small && mount -t tmpfs -o size=3m small small
  export BARK_DIR=$PWD/small/log
  seq -f '%0100g' 20000 | bark produce t --atomic 2>said && exit 1
  contains "$(<said)" 'No space left on device; nothing was stored'
  prints '' ls "$BARK_DIR/.bark/journal"
  seq -f '%0100g' 10000 | bark produce t --atomic
  prints 10000 bark replay t --count
}

@test "a full disk is found before anything is decided" {
  in_mount_namespace without_room_for_both_copies
}
