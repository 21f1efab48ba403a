# shellcheck disable=SC2016  # the children expand these
load helpers
load jobs

@test "-j runs that many jobs of one partition at once, and no more" {
  seq 12 | bark produce t
  script_named job <<'END'
mkdir "running.$BARK_OFFSET"
until [[ -e full ]]; do
  running=(running.*)
  ((${#running[@]} < 4)) || touch full
  sleep 0.01
done
running=(running.*)
echo "${#running[@]}" >>counts
rmdir "running.$BARK_OFFSET"
END
  timeout 60 bark consume t -g g --each -j 4 -- ./job
  prints 12 count_lines counts
  (($(sort -n counts | tail -n 1) <= 4))
  prints 12 committed g
}

@test "a slow job holds back its key and the commit, and nothing else" {
  printf '%s\n' a:0 slow:1 a:2 slow:3 b:4 a:5 | bark produce t -K:
  script_named job <<'END'
read -r value
until [[ $value != 1 || -e go ]]; do sleep 0.01; done
echo "$value" >>handled
END
  background bark consume t -g g --each -j 3 -- ./job
  eventually prints '0 2 4 5' sort handled
  eventually prints 1 committed g
  touch go
  ends_with 0 "$pid"
  prints '1 3' tail -n 2 handled
  prints 6 committed g
}

@test "the others get at most 10,000 records ahead of a stuck job" {
  skip_if_sanitized
  seq 10500 | bark produce t
  background bark consume t -g g --each -j 4 -- \
    sh -c 'while [ $BARK_OFFSET = 0 ] && [ ! -e go ]; do sleep 0.1; done; echo' >out
  WAIT_SECONDS=120 eventually prints 9999 count_lines out
  sleep 0.3
  prints 9999 count_lines out
  touch go
  ends_with 0 "$pid"
  prints 10500 count_lines out
}

@test "each run's output stays together, however large, and lines of stderr stay whole" {
  seq 4 | bark produce t
  script_named job <<'END'
read -r value
printf 'half of %s' "$value" >&2
for _ in 1 2 3; do yes "$value" | head -n 400000; sleep 0.02; done
echo " and the rest of $value" >&2
END
  bark consume t --each -j 4 -- ./job >out 2>err
  prints '1200000 1200000 1200000 1200000' awk '{ print $1 }' <(uniq -c out)
  prints 4 grep -c '^half of \(.\) and the rest of \1$' err
  TMPDIR=missing fails 1 "cannot keep a command's output in 'missing'" \
    bark consume t -g g --each -j 4 --dead-letter dead -- ./job
  prints '0 0' echo "$(committed g)" "$(bark replay dead --count)"
}

@test "output that cannot be written is neither committed nor dead-lettered" {
  seq 4 | bark produce t
  fails 1 'No space' bash -c 'bark consume t -g g --each -j 2 --dead-letter dead -- cat >/dev/full'
  prints '0 0' echo "$(committed g)" "$(bark replay dead --count)"
}

@test "pipe -j stores in the source's order, for records and for chunks" {
  seq 30 | bark produce t
  script_named job <<'END'
sleep "0.0$((RANDOM % 6))"
cat
END
  bark pipe t each -g each --each -j 8 -- ./job
  prints "$(seq 30)" bark replay each
  bark pipe t chunks -g chunks --chunk 4 -j 8 -- ./job
  prints "$(seq 30)" bark replay chunks
}

@test "pipe -j dead-letters bad output once, and keeps the rest of a split chunk in order" {
  seq 20 | bark produce t
  bark pipe t u -g g --chunk 3 -j 4 --dead-letter dead --key-field n -- \
    sed 's/^7$/{/; s/^[0-9]*$/{"n":&}/; s/.*13.*/nonsense/'
  prints "$(seq 20 | grep -vx '7\|13')" bark replay u --format '%k\n'
  prints '7 13' bark replay dead
}

@test "-n counts records across parallel jobs, and a filter's records are committed too" {
  seq 20 | bark produce t --partitions 2
  bark consume t -g g --each -j 8 -n 5 -- cat >out
  prints 5 count_lines out
  bark consume t -g g --each -j 8 -- cat >>out
  prints "$(seq 20)" sort -n out
  prints 7 bark consume t -g few --each -j 8 --grep '^7$' -- cat
  bark group describe few --max-lag 0
}

@test "a failure stops the work once the jobs before it are committed" {
  seq 50 | bark produce t
  script_named job <<'END'
case $BARK_OFFSET in
  0) until [[ -e failed ]]; do sleep 0.01; done; sleep 0.2 ;;
  2) touch failed; exit 1 ;;
esac
END
  fails 1 'stopped at offset 2 ' bark consume t -g g --each -j 2 -- ./job
  lacks "$stderr" 'run again'
  prints 2 committed g
}

@test "records that succeeded after a failed one are said to be run again" {
  seq 3 | bark produce t
  fails 1 '2 records succeeded after an unfinished one' bark consume t -g g --each -j 2 -- \
    sh -c 'test $BARK_OFFSET = 0 || exec touch $BARK_OFFSET; until [ -e 2 ]; do sleep 0.01; done; exit 1'
  prints 0 committed g
}

@test "the jobs before damage are run and committed" {
  bark produce t -v 1 -v 2
  bark produce t -v damaged
  bark produce t -v 4
  sed -i s/damaged/DAMAGED/ "$BARK_DIR"/t-0/*.log
  fails 5 '' bark consume t -g g --each -j 4 -- cat
  prints '1 2' sort <<<"$output"
  prints 2 committed g
}

@test "-j works on transactions and after compaction, and for a glob whose topic is deleted" {
  printf '%s\n' a:1 b:2 a:3 | bark produce t1 -K: --atomic
  printf '%s\n' b:4 c:5 | bark produce t1 -K: --atomic
  bark compact t1 --force
  bark pipe t1 u -g p --each --inherit -j 3 -- cat
  prints 'a:3 b:4 c:5' bark replay u -K:
  bark group describe p --max-lag 0

  bark produce t2 -v slow
  background bark consume 't?' -g g -f --each -j 3 -- \
    sh -c 'read -r v; touch $v; while [ $v = slow ] && [ ! -e go ]; do sleep 0.01; done'
  eventually test -e slow
  bark topic delete t2 --yes
  touch go
  bark produce t1 -v later
  eventually test -e later
}

@test "options that cannot work are refused, and those with no effect get a warning" {
  bark produce t -v 1
  fails 2 'from 1 to 1024' bark consume t -j 0 -- true
  fails 2 'ulimit -n' bash -c 'ulimit -n 256; bark consume t -j 100 -- true'
  fails 2 'needs a command' bark consume t -j 2
  fails 2 'needs a command' bark consume t --retry-delay 1s
  fails 2 'no limit' bark consume t --job-timeout 0 -- true
  fails 2 --dead-letter bark consume t -g g --max-deliveries 2 -- true
  fails 2 '-g GROUP' bark consume t --max-deliveries 2 --dead-letter dead -- true
  fails 2 --each bark pipe t u -g g --inherit -- cat
  fails 0 'without --retries' bark consume t --retry-delay 1s -- true
  fails 0 'without --dead-letter' bark consume t --max-failures 2 -- true
  fails 0 'ignoring --jobs' bark pipe t u -g g -j 2
}
