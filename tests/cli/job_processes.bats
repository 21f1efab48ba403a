# shellcheck disable=SC2016  # the children expand these
load helpers
load jobs

@test "a time-out asks all of a job's processes to end, and then kills them" {
  bark produce t -v 1
  script_named job <<'END'
(trap 'touch asked; exit' TERM; while :; do sleep 0.02; done) &
(trap '' TERM; exec sleep 600) &
echo $! >>pids
(setsid sleep 600 & echo $! >>pids)
(env -i sleep 600 & echo $! >>pids)
trap 'exit 0' TERM
wait
END
  fails 1 "'./job' timed out after 1s" bark consume t -g g --job-timeout 1s -- ./job
  [[ -e asked ]]
  prints 3 count_lines pids
  while read -r each; do is_gone "$each"; done <pids
  prints 0 committed g
}

@test "a time-out is retried and dead-lettered, also if only the output is left open" {
  seq 3 | bark produce t
  bark pipe t u -g g --each --job-timeout 1s --retries 1 --dead-letter dead -- \
    sh -c 'cat; test $BARK_OFFSET != 1 || { sleep 600 & }'
  prints '1 3' bark replay u
  prints "'sh' timed out after 1s: it had exited, but a process that it started kept its stdout open|2" \
    headers_of dead bark.error bark.attempts
}

@test "what a killed job had started is ended before its retry" {
  bark produce t -v 1
  script_named job <<'END'
exec 9>lock
flock -n 9 || echo overlap
((BARK_ATTEMPT == 1)) || exit 0
sleep 600 >/dev/null &
kill -KILL $$
END
  prints '' bark consume t -j 2 --retries 1 -- ./job
}

# Kills a worker whose job's child is slow to end, and starts the next worker at once.
check_successor_waits() {
  bark produce t -v 1
  script_named job <<'END'
exec 9>lock
flock -n 9 || exec echo overlap
[[ ! -e started ]] || exec cat
trap '' PIPE
(trap 'sleep 0.5; touch cleaned; exit' TERM; touch started; while :; do sleep 0.02; done) &
wait
END
  background bark consume t -g g "$@" -- ./job
  eventually test -e started
  kill -KILL "$pid"
  prints 1 bark consume t -g g "$@" -- ./job
  [[ -e cleaned ]]
}

@test "the successor of a killed worker waits until that one's job has ended" {
  check_successor_waits
}

@test "the successor of a killed parallel worker waits too" {
  check_successor_waits --each -j 4
}

@test "a job that ignores SIGTERM is killed after its worker's process group is" {
  bark produce t -v 1
  background bark consume t -j 2 -- sh -c 'trap "" TERM; sleep 600 & echo $! >pid.new; mv pid.new pid; wait'
  eventually test -e pid
  kill -KILL -- "-$pid"
  eventually is_gone "$(<pid)"
}

@test "a job that succeeds may leave a process behind, which does not delay the next job" {
  seq 2 | bark produce t
  timeout 60 bark consume t -g g --each --dead-letter dead -- \
    sh -c 'sleep 600 >/dev/null 3>&- & echo $! >>pids'
  mapfile -t left <pids
  kill "${left[0]}"
  kill "${left[1]}"
  prints 2 committed g
}

@test "a job does not time out because Bark's reader is slow" {
  seq 3 | bark produce t
  bark consume t -g g --each -j 3 --job-timeout 2s -- \
    sh -c 'sleep "0.$((BARK_OFFSET * 2))"; head -c 500000 /dev/zero' | { sleep 3 && wc -c >bytes; }
  prints '1500000 3' echo "$(<bytes)" "$(committed g)"
}

@test "a time-out says when only a background process kept the job open" {
  bark produce t -v 1
  fails 1 'it had exited' bark consume t -j 2 --job-timeout 1s -- sh -c 'sleep 600 &'
}

@test "--drain lets the running jobs finish after Ctrl-C, and starts no other" {
  seq 6 | bark produce t
  background bark consume t -g g --each -j 2 --drain 1h -- \
    sh -c 'echo >>started; until [ -e go ]; do sleep 0.01; done; cat' >out
  eventually prints 2 count_lines started
  kill -INT -- "-$pid"
  sleep 0.2
  touch go
  ends_with 130 "$pid"
  prints '1 2' sort out
  prints '2 2' echo "$(count_lines started)" "$(committed g)"
}

@test "--drain ends a job that outlasts it, which is neither committed nor dead-lettered" {
  bark produce t -v 1
  background bark consume t -g g --drain 100ms --dead-letter dead -- \
    sh -c 'trap "touch asked; exit 0" TERM; touch started; while :; do sleep 0.02; done'
  eventually test -e started
  kill -TERM "$pid"
  ends_with 143 "$pid"
  [[ -e asked ]]
  prints '0 0' echo "$(committed g)" "$(bark replay dead --count)"
}

@test "without --drain, a signal reaches every parallel job's children at once" {
  seq 4 | bark produce t
  background bark consume t -g g --each -j 2 -- sh -c 'sleep 600 & echo $! >>pids; wait'
  eventually prints 2 count_lines pids
  kill -TERM "$pid"
  ends_with 143 "$pid"
  while read -r each; do eventually is_gone "$each"; done <pids
  prints 0 committed g
}
