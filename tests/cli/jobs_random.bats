# Workers and their jobs are killed at random, while members come and go. $BARK_TEST_SEED repeats
# the choices.
load helpers
load jobs

records=240

setup() {
  common_setup
  seed=${BARK_TEST_SEED:-$RANDOM}
  echo "BARK_TEST_SEED=$seed"
  RANDOM=$seed
  export seed
  for ((n = 0; n < records; ++n)); do echo "k$((RANDOM % 24)):$n"; done >input
  bark produce t --partitions 3 -K: input
  # A job may be slow, fail, or be killed. It holds its key's lock while it runs.
  script_named job <<'END'
read -r value
exec 9>"lock.$BARK_KEY"
flock -n 9 || echo "$BARK_KEY" >>overlaps
RANDOM=$((seed + value * 101 + BARK_ATTEMPT))
case $((RANDOM % 40)) in
  0) sleep 0.4 ;;
  1) exit 1 ;;
  2) kill -KILL $$ ;;
  *) sleep "0.0$((RANDOM % 4))" ;;
esac
((value % 50 != 7)) || exit 1
echo "$BARK_PARTITION $BARK_OFFSET $BARK_KEY:$value" >>handled
echo "$value"
END
  options=(-g g --each -j 5 --retries 6 --retry-delay 1ms --dead-letter dead)
  touch handled overlaps
  bark topic create dead
}

# Every record below a committed offset has been handled or dead-lettered.
check_commits() {
  bark group describe g --json | jq -r '"\(.partition) \(.committed // 0)"' >commits
  { cut -d ' ' -f 1,2 handled && headers_of dead bark.source | cut -d : -f 2,3 | tr : ' '; } >finished
  awk 'FILENAME == "finished" { seen[$0]; next }
       { for (at = 0; at < $2; ++at) if (!(($1 " " at) in seen)) { print "early:", $1, at; exit 1 } }' \
    finished commits
}

# run_with_kills COMMAND...: keeps two members running, and ends one of them again and again.
run_with_kills() {
  local members=() signals=(KILL KILL KILL TERM) round victim
  for victim in 0 1; do
    background "$@" -f -- ./job >/dev/null 2>>log.err
    members[victim]=$pid
  done
  eventually test -s handled
  for ((round = 0; round < 10; ++round)); do
    sleep "0.$((RANDOM % 2))$((RANDOM % 10))"
    victim=$((RANDOM % 2))
    kill "-${signals[RANDOM % 4]}" "${members[victim]}"
    check_commits
    background "$@" -f -- ./job >/dev/null 2>>log.err
    members[victim]=$pid
  done
  WAIT_SECONDS=120 eventually bark group describe g --max-lag 0
  check_commits
  prints '' cat overlaps
}

good_records() { awk -F : '$2 % 50 != 7' "$@"; }

@test "consume -j loses nothing, commits nothing early, and keeps each key's order" {
  run_with_kills bark consume t "${options[@]}"
  # A record may be handled again, but is first handled after the earlier ones of its key.
  diff <(good_records input | sort -s -t : -k 1,1) \
    <(awk '!seen[$3]++ { print $3 }' handled | sort -s -t : -k 1,1)
  prints '7 57 107 157 207' sort -nu <(bark replay dead)
}

@test "pipe -j stores each output and each dead letter once, in the source's order" {
  bark topic create u --partitions 3
  run_with_kills bark pipe t u --inherit "${options[@]}"
  for partition in 0 1 2; do
    diff <(bark replay t -p "$partition" -K: | good_records) <(bark replay u -p "$partition" -K:)
  done
  prints '7 57 107 157 207' sort -n <(bark replay dead)
}
