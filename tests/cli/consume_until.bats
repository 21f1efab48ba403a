load helpers
load jobs

# aged TOPIC VALUE:AGE...: appends each value with a time that long ago.
aged() {
  local each
  for each in "${@:2}"; do bark produce "$1" -v "${each%:*}" --timestamp "-${each#*:}"; done
}

@test "--to stops a group at an offset, and the next run goes on from there" {
  seq 6 | bark produce t
  prints '1 2' bark consume t -g g --to 2
  prints '' bark consume t -g g --to 1
  prints 2 bark consume t -g g --to 4 --count
  prints '3 4' bark consume t -g g --to 4 --each -- cat
  prints 5 bark consume t -g g --to -1
  prints 6 bark consume t -g g --to 100
  prints '1 2 3' bark consume t --to 3
  prints '1 2 3' bark consume t --to 3 -- cat
  bark pipe t u -g p --from 1 --to 3
  prints '2 3' bark replay u
  fails 2 --follow bark consume t --to 3 -f
}

@test "--to takes an offset for each partition, and refuses one for several" {
  bark topic create t --partitions 2
  seq 3 | bark produce t -p 0
  seq 4 6 | bark produce t -p 1
  fails 2 ambiguous bark consume t -g g --to 2
  bark consume t -g g --to 0=1,1=2
  prints '1 2' committed g
}

@test "with a time, --to makes a group skip no record, and is replay's without a group" {
  aged t a:3h b:1m c:2h d:1m
  prints 'a c' bark consume t --to -1h
  prints 'a c' bark consume t --to -1h -- cat
  prints a bark consume t -g g --to -1h
  prints a bark consume t -g each --to -1h --each -j 2 -- cat
  prints 'b c d' bark consume t -g g
  fails 2 'not a time' bark consume t -g g --to -1h --count
}

@test "--delay leaves newer records for a later run, also within a batch" {
  now=$(date +%s)
  printf '{"payload":"%s","ts":%d000}\n' a $((now - 7200)) b $((now - 60)) c $((now - 7200)) |
    bark produce t -J
  prints a bark consume t --delay 1h
  prints a bark consume t -g g --delay 1h
  prints '' bark consume t -g g --delay 1h -- cat
  prints 'b c' bark consume t -g g --delay 30s -- cat
  bark pipe t u -g p --delay 1h
  prints a bark replay u
}

@test "a follower hands out each record once it is old enough, and other partitions go on" {
  bark topic create t --partitions 2
  bark produce t -p 0 -v future --timestamp "@$(($(date +%s) + 3600))"
  for n in 1 2 3; do bark produce t -p 1 -v "$n"; done
  # shellcheck disable=SC2016  # the child expands these
  run -0 --separate-stderr timeout 60 bark consume t -g g -f -n 3 --delay 1s --each -- \
    sh -c 'test $(($(date +%s%3N) - BARK_TIMESTAMP)) -ge 1000 && cat'
  [[ $output == $'1\n2\n3' ]]
  contains "$stderr" 'holds back the records after it'

  background bark consume t -p 1 --from end -f --delay 300ms >out
  sent() { bark produce t -p 1 -v x && [[ -s out ]]; }
  eventually sent
  bark produce t -p 1 -v last
  eventually prints last tail -n 1 out
}
