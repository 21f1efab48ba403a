# shellcheck disable=SC2016  # the children expand these
load helpers
load jobs

@test "a dead letter says who failed, when, how often and with what last words" {
  bark produce t -v 1 -H own=kept
  before=$(date +%s)
  run -0 --separate-stderr bark consume t -g mail --retries 2 --retry-delay 1ms --dead-letter dead -- \
    sh -c 'printf "first\nattempt $BARK_ATTEMPT: \"refused\"\r\n \n" >&2; exit 3'
  contains "$stderr" $'first\nattempt 1: "refused"'
  prints 'kept|mail|3|attempt 3: "refused"' headers_of dead own bark.group bark.attempts bark.stderr
  (($(date -d "$(headers_of dead bark.failed-at)" +%s) >= before))

  bark consume dead --dead-letter again -- false
  prints 'dead:0:0|1|' headers_of again bark.source bark.attempts bark.stderr
}

@test "an endless line of stderr is cut in the header, and still reaches our stderr" {
  bark produce t -v 1
  bark pipe t u -g g --dead-letter dead -- sh -c 'head -c 3000000 /dev/zero | tr "\0" "#" >&2; exit 1' 2>err
  prints 3000000 wc -c < <(tr -cd '#' <err)
  prints 1025 wc -c < <(headers_of dead bark.stderr)
}

@test "other records go on during --retry-delay, but not those of the same key" {
  printf '%s\n' a:1 b:2 a:3 c:4 | bark produce t -K:
  prints '1/1 2/1 4/1 1/2 3/1' bark consume t -g g --each --retries 1 --retry-delay 2s -- \
    sh -c 'echo "$(cat)/$BARK_ATTEMPT"; test $BARK_OFFSET$BARK_ATTEMPT != 01'
}

@test "without -j, a retry keeps the order: of all records by default, and of a partition's chunks" {
  seq 3 | bark produce t
  job=(sh -c 'read -r v; echo $v; test $v$BARK_ATTEMPT != 11')
  prints '1 1 2 3' bark consume t --each --retries 1 -- "${job[@]}"
  prints '1 1 3' bark consume t --chunk 2 --retries 1 --retry-delay 100ms -- "${job[@]}"
}

@test "the pause doubles from --retry-delay, and a signal ends it" {
  bark produce t -v 1
  fails 1 'retry 3 of 3 in 20ms' bark consume t --retries 3 --retry-delay 5ms -- false
  background bark consume t --retries 1 --retry-delay 1h -- false 2>err
  eventually grep -q 'in 1h' err
  kill "$pid"
  ends_with 143 "$pid"
}

@test "--max-failures stops at the Nth failure in a row, and parks only those before it" {
  printf '%s\n' bad ok bad bad ok bad bad bad ok | bark produce t
  for options in '--each' '--each -j 4' '--chunk 4' '--chunk 2 -j 3'; do
    read -ra words <<<"$options"
    name=${options//[ -]/}
    fails 1 '3 records in a row' bark consume t -g "$name" "${words[@]}" --max-failures 3 \
      --dead-letter "$name" -- sh -c '! grep -q bad'
    prints 't:0:0 t:0:2 t:0:3 t:0:5 t:0:6' headers_of "$name" bark.source
    prints 7 committed "$name"
  done
  fails 1 outage bark pipe t u -g p --each --max-failures 1 --dead-letter none -- false
  prints 0 bark replay none --count
}

@test "--max-failures bounds the jobs that are tried in an outage" {
  seq 200 | bark produce t
  fails 1 outage bark consume t -g g --each -j 4 --retries 1 --retry-delay 1s --max-failures 3 \
    --dead-letter dead -- sh -c 'cat >>tried; exit 1'
  (($(sort -u tried | wc -l) <= 6))
}

# Runs a worker until it ends by itself, and prints how often it was killed.
deaths_of() {
  local deaths=0
  until "$@" >/dev/null; do
    (($? == 137 && ++deaths < 10)) || return
  done
  echo "$deaths"
}

make_fatal_record() {
  printf '%s\n' 1 2 fatal 4 5 | bark produce t
  script_named job <<'END'
chunk=$(cat)
[[ $chunk != *fatal* ]] || { echo "$BARK_ATTEMPT" >>attempts; kill -KILL $PPID; exit 1; }
sleep 0.05
tee -a handled <<<"$chunk"
END
}

@test "--max-deliveries parks a record that has killed its worker that often" {
  make_fatal_record
  prints 3 deaths_of bark consume t -g g --each --max-deliveries 3 --dead-letter dead -- ./job
  prints '1 2 3' cat attempts
  prints '1 2 4 5' cat handled
  prints 'its worker died 3 times while running it|3|-' headers_of dead bark.error bark.attempts bark.stderr
}

@test "--max-deliveries blames no record that only ran beside the fatal one" {
  make_fatal_record
  prints 2 deaths_of bark consume t -g jobs --each -j 5 --max-deliveries 1 --dead-letter dead -- ./job
  prints 2 deaths_of bark pipe t u -g chunks --max-deliveries 2 --dead-letter dead -- ./job
  prints 'fatal fatal' bark replay dead
  prints '1 2 4 5' bark replay u
}

@test "a failure or a signal is no death, and a reset clears the counts" {
  make_fatal_record
  worker=(bark consume t -g g --each --max-deliveries 1 --dead-letter dead --)
  fails 1 'nothing was parked' "${worker[@]}" sh -c 'exit 75'
  fails 143 '' "${worker[@]}" sh -c 'kill $PPID; exec sleep 60'
  fails 137 '' "${worker[@]}" ./job
  bark group reset g t --to 2
  prints 'fatal 4 5' "${worker[@]}" cat
  prints 0 bark replay dead --count
}

@test "unreadable delivery counts get a warning, and stop no work" {
  make_fatal_record
  worker=(bark consume t -g g --each --max-deliveries 1 --dead-letter dead --)
  fails 137 '' "${worker[@]}" ./job
  echo nonsense >"$(find "$BARK_DIR" -name 0.deliveries)"
  fails 0 'delivery counts' "${worker[@]}" cat
  prints 5 committed g
}

@test "piping dead letters back warns of the other groups that would get them" {
  bark produce orders -v 1
  bark consume orders -g mail --dead-letter dead -- false
  run -0 --separate-stderr bark pipe dead orders -g first
  [[ -z $stderr ]]
  bark consume orders -g billing
  fails 0 "once more, including 'billing'" bark pipe dead orders -g second
  run -0 --separate-stderr bark pipe dead elsewhere -g third
  [[ -z $stderr ]]
}
