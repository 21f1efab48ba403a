# shellcheck disable=SC2016  # the children expand these
load helpers
load ../cli/jobs

@test "parallel jobs on a cluster keep each key's order, time out, and are dead-lettered" {
  seq 30 | awk '{ print "k" $1 % 3 ":" $1 }' | bark produce "$t" -K: --partitions 2 "${b[@]}"
  bark consume "$t" -g "$t" --each -j 4 --job-timeout 2s --dead-letter "$t.dead" "${b[@]}" -- \
    sh -c 'read -r v; [ $v != 5 ] || { echo stuck >&2; sleep 60; }; echo $v >>$BARK_KEY'
  prints "$(seq 3 3 30)" cat k0
  prints "2 $(seq 8 3 30)" cat k2
  contains "$(bark replay "$t.dead" --format '%s %h' "${b[@]}")" "bark.attempts=1,bark.stderr=stuck"
  prints '' bark consume "$t" -g "$t" "${b[@]}"
}

@test "--to and --delay stop a cluster's group where the next run resumes" {
  bark produce "$t" -v 1 -v 2 -v 3 --timestamp -2h "${b[@]}"
  bark produce "$t" -v 4 "${b[@]}"
  prints 1 bark consume "$t" -g "$t" --to 1 "${b[@]}"
  prints '' bark consume "$t" -g "$t" --to 1 "${b[@]}"
  prints '2 3' bark consume "$t" -g "$t" --to -1h "${b[@]}" -- cat
  prints '' bark consume "$t" -g "$t" --delay 1h "${b[@]}"
  bark produce "$t" -v 5 "${b[@]}"
  prints '4 5' bark consume "$t" -g "$t" --delay 2s -f -n 2 "${b[@]}" -- cat
}

@test "a job that outlasts the session's time-out, and a rebalance, is run once" {
  bark produce "$t" --partitions 2 -v 1 "${b[@]}"
  worker=(bark consume "$t" -g "$t" -f --each -j 2 --drain 1m "${b[@]}" --
    sh -c 'echo >>started; sleep 12; cat')
  background "${worker[@]}" >out 2>err
  first=$pid
  eventually test -e started
  background "${worker[@]}" >/dev/null
  kill "$first"
  ends_with 143 "$first"
  kill "$pid"
  ends_with 143 "$pid"
  prints 1 cat out err
  prints '' bark consume "$t" -g "$t" "${b[@]}"
  prints 1 count_lines started
}

@test "--max-deliveries keeps its counts with the cluster's offsets" {
  printf '%s\n' 1 fatal 3 | bark produce "$t" "${b[@]}"
  worker=(bark consume "$t" -g "$t" --each --max-deliveries 2 --dead-letter "$t.dead" "${b[@]}" --
    sh -c 'grep -v fatal || kill -KILL $PPID')
  fails 137 '' "${worker[@]}"
  fails 137 '' "${worker[@]}"
  prints 3 "${worker[@]}"
  prints fatal bark replay "$t.dead" "${b[@]}"
}
