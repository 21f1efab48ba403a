load helpers

# field GROUP NAME: that field of each partition, on one line.
field() { bark group describe "$1" --json | jq -r ".$2" | paste -sd' '; }
# How many partitions each owner has, ascending.
shares() { bark group describe g --json | jq -r .owner | sort | uniq -c | awk '{print $2 == "null" ? "free" : $1}' | sort | paste -sd' '; }
has_no_lag() { [[ $(bark group describe g --json | jq -s 'map(.lag) | add') == 0 ]]; }
join_group() { background bark consume t -g g -f >>"out.$1"; }
offsets_file() { echo "$BARK_DIR"/.bark/groups/g/*/offsets; }

@test "a group resumes after the last record it was given, and a failed write commits nothing" {
  seq 6 | bark produce t
  prints '1 2' bark consume t -g g -n 2
  prints '3 4' bark consume t -g g -n 2
  fails 1 'No space left' sh -c 'bark consume t -g g >/dev/full'
  prints 2 bark consume t -g g --count
  prints '5 6' bark consume t -g g
  prints '' bark consume t -g g
  prints '1 2 3 4 5 6' bark consume t -g other
  prints 'g other' bark group list
  prints 'words g' bark __complete -- bark group describe g
}

@test "--from counts only where there is no offset, and is committed on joining" {
  seq 3 | bark produce t
  prints '' bark consume t -g g --from end
  bark produce t -v 4
  prints 4 bark consume t -g g --from end
  prints '' bark consume t -g g --from beginning
  fails 3 'valid range is 0 to 4' bark consume t -g h --from 9
}

@test "records that a filter drops are committed, in each of several topics" {
  seq 9 | bark produce a.1 --partitions 3
  seq 11 19 | bark produce a.2
  prints '2 12' bark consume 'a.*' -g g --grep 2
  prints '0 0 0 0' field g lag
}

@test "a loop that dies loses no more than the record in its hands" {
  seq 50000 | bark produce t
  bark consume t -g g | while read -r n; do ((n < 300)) || break; done
  prints 300 field g committed
  bark consume t -g g -J | { read -r _ && read -r _; }
  bark consume t -g g | true
  prints 303 bark consume t -g g -n 1
}

@test "--no-commit leaves the offsets to group commit, which only moves forward" {
  seq 5 | bark produce t
  bark consume t -g g --no-commit -J -n 3 >envelopes
  prints '' bark group list
  jq '{topic, partition, offset}' envelopes | bark group commit g
  head -n 1 envelopes | bark group commit g
  prints '4 5' bark consume t -g g --no-commit
  fails 3 'stdin:1: offset 5' bark group commit g <<<'{"topic":"t","partition":0,"offset":5}'
  fails 4 'stdin:2: invalid JSON' bark group commit g <<<$'{"topic":"t","partition":0,"offset":3}\nx'
  prints 5 bark consume t -g g
}

@test "reset moves a group, and a dry run says by how much" {
  bark produce t -v old --timestamp -5d
  seq 3 | bark produce t
  bark consume t -g g >/dev/null
  prints '{"topic":"t","partition":0,"from":4,"to":1,"records":-3,"lag":3}' \
    bark group reset g t --to -3d --dry-run --json
  prints 4 field g committed
  bark group reset g t --to -3d
  prints '1 2 3' bark consume t -g g
  fails 3 'valid range' bark group reset g t --to 99
  bark group delete g
  fails 3 "no group 'g'" bark group describe g
}

@test "members share evenly, only what must move does, and nothing comes twice" {
  bark topic create t -p 12
  for n in 1 2 3 4; do join_group $n; done
  eventually prints '3 3 3 3' shares
  fails 6 '4 live members' bark group reset g t --to end
  fails 6 '4 live members' bark group delete g --force
  read -ra before <<<"$(field g owner)"
  seq 1000 | bark produce t
  join_group 5
  seq 1001 2000 | bark produce t
  eventually prints '2 2 2 3 3' shares
  read -ra after <<<"$(field g owner)"
  for n in {0..11}; do [[ ${after[n]} == "${before[n]}" || ${after[n]} == "$pid" ]]; done
  kill -TERM "${before[0]}"
  seq 2001 3000 | bark produce t
  ends_with 143 "${before[0]}"
  eventually has_no_lag
  kill -KILL "$pid"
  eventually prints '4 4 4' shares
  seq 3001 4000 | bark produce t
  eventually has_no_lag
  sort -n out.* | cmp - <(seq 4000)
}

@test "the share of a stopped member is taken over, and it gets it back" {
  bark topic create t -p 4
  for n in 1 2 3 4; do join_group $n; done
  eventually prints '1 1 1 1' shares
  kill -STOP "${background_pids[0]}"
  kill -TERM "${background_pids[@]:2}"
  eventually prints '1 3' shares
  kill -CONT "${background_pids[0]}"
  eventually prints '2 2' shares
  seq 100 | bark produce t
  eventually has_no_lag
  sort -n out.* | cmp - <(seq 100)
}

@test "members that stop at the end each exit only when all of it is read" {
  seq 20000 | bark produce t --partitions 7
  for n in 1 2 3; do
    background sh -c "bark consume t -g g >out.$n && bark consume t -g g --count >left.$n"
  done
  for member in "${background_pids[@]}"; do ends_with 0 "$member"; done
  sort -n out.* | cmp - <(seq 20000)
  prints '0 0 0' cat left.*
}

# Each member notes what it prints in one file, and so in the order in which it happened.
start_member() {
  background bash -c 'exec bark consume t -g g -f --format "%p %o $$ %s\n"' >>events
  members[$1]=$pid
}
start_producer() {
  # shellcheck disable=SC2016  # the child expands these
  background bash -c 'for ((i = 0; i < 40; i++)); do echo "$$-$i"; sleep 0.02; done |
    bark produce t --receipts >"receipts.$$"'
  producers[$1]=$pid
}
is_frozen() { [[ $(<"/proc/$1/stat") == *') T '* ]]; }

# Notes the offsets that it had committed, which can move no more once it has stopped.
kill_member() {
  kill -STOP "$1"
  eventually is_frozen "$1"
  bark group describe g --json | jq -r '"killed '"$1"' \(.partition) \(.committed // 0)"' >>events
  kill -KILL "$1"
}

# A second owner would show as a step back. Only a killed one's successor may take one.
events_hold() {
  awk '$1 == "killed" { floor[$2, $3] = $4; next }
    { back = (owner[$1], $1) in floor && $3 != owner[$1] && $2 >= floor[owner[$1], $1] }
    $2 > due[$1] + 0 || ($2 < due[$1] && !back) { print "out of turn:", $0; bad = 1 }
    { due[$1] = $2 + 1; owner[$1] = $3 }
    END { exit bad }' events
}

@test "eight producers and three members, stopped and killed at random, repeat only what was not committed" {
  seed=${BARK_TEST_SEED:-$RANDOM} && echo "BARK_TEST_SEED=$seed" && RANDOM=$((seed % 32768))
  bark topic create t -p 6
  members=() producers=()
  for n in 0 1 2; do start_member $n; done
  for n in {0..7}; do start_producer "$n"; done
  eventually test -s events
  for _ in {1..24}; do
    m=$((RANDOM % 3)) p=$((RANDOM % 8))
    case $((RANDOM % 5)) in
      0) kill -STOP "${members[m]}" ;;
      1) kill -STOP -- "-${producers[p]}" || true ;;
      2) kill_member "${members[m]}" && start_member $m ;;
      3) kill -KILL -- "-${producers[p]}" || true && start_producer $p ;;
      4) kill -CONT -- "${members[@]}" "${producers[@]/#/-}" || true ;;
    esac
    bark group describe g >/dev/null
  done
  kill -CONT -- "${members[@]}" "${producers[@]/#/-}" || true
  for producer in "${producers[@]}"; do ends_with 0 "$producer"; done
  eventually has_no_lag
  events_hold
  bark replay t --format '%p %o %s\n' | sort >stored
  grep -v ^killed events | cut -d' ' -f1,2,4 | sort -u | cmp - stored
  # shellcheck disable=SC2016  # these are awk's
  prints '' awk 'FILENAME == "stored" { at[$3] = $1 "\t" $2; next }
    at[substr(FILENAME, 10) "-" FNR - 1] != $0' stored receipts.*
  bark inspect t --verify
}

@test "a follower waits for its topic, and notices when it is made again" {
  background bark consume t -g g -f >out 2>err
  eventually grep -q 'waiting for topic' err
  seq 2 | bark produce t
  eventually prints '1 2' cat out
  fails 124 'timed out after 0 of 1' bark consume t -g g -n 1 --timeout 50ms
  bark topic delete t --yes
  ends_with 3 "$pid"
  prints '' bark group list
  bark produce t -v new
  prints new bark consume t -g g
}

@test "an unreadable offset file is an error until a reset, and one bad slot is no loss" {
  seq 4 | bark produce t
  prints '1 2' bark consume t -g g -n 2
  printf X | dd of="$(offsets_file)" bs=1 seek=8210 conv=notrunc status=none
  prints 3 bark consume t -g g -n 1
  : >"$(offsets_file)"
  fails 5 'bark group reset g' bark consume t -g g
  fails 5 unreadable bark group describe g
  bark group reset g t --to 3
  prints 4 bark consume t -g g
}

@test "a group reads hundreds of partitions with few descriptors" {
  seq 900 | bark produce t --partitions 300
  (ulimit -n 128 && bark consume t -g g | sort -n | cmp - <(seq 900))
  (ulimit -n 128 && bark consume t -g h -f -n 60 --chunk 2 -- cat | sort -u | wc -l | grep -qx 60)
}

@test "inspect shows each group's lag" {
  seq 5 | bark produce t
  bark consume t -g g -n 2 >/dev/null
  prints '{"g":3}' sh -c 'bark inspect --json | jq -c .group_lag'
  prints 'g 3' sh -c "bark inspect t --json | jq -r '.groups[] | .group, .lag'"
}

@test "a group that retention overtakes reports the gap" {
  seq 10 | bark produce t
  prints '1 2' bark consume t -g g -n 2
  bark topic trim t --before 5 --yes >/dev/null
  prints 3 field g lost
  prints 5 field g lag
  fails 3 '--skip-missing' bark consume t -g g
  prints '6 7 8 9 10' bark consume t -g g --skip-missing
  prints 0 field g lost
}

@test "after compaction, lag counts real records, and a missed delete is warned of" {
  printf 'a:1\nb:2\nb:3\na:\nc:4\n' | bark produce t -K: -Z
  prints 1 bark consume t -g g -n 1
  bark compact t --drop-tombstones >/dev/null
  prints 2 field g lag
  fails 0 'missed a delete' bark consume t -g g
  [[ $output == $'3\n4' ]]
}

@test "a missed delete is warned of at the log's start too, but not to a new group" {
  printf 'a:1\nb:2\na:\n' | bark produce t -K: -Z
  prints 1 bark consume t -g g -n 1
  bark topic trim t --before 1 --yes
  bark compact t --drop-tombstones >/dev/null
  fails 0 'missed a delete' bark consume t -g g
  prints 2 sh -c 'bark consume t -g new 2>&1'
}

@test "a partition that was added after the group came is read whole, whatever --from says" {
  seq 3 | bark produce t
  prints '' bark consume t -g g --from end
  bark topic alter t -p 3 2>/dev/null
  bark produce t -p 2 -v new
  prints 1 bark consume t -g g --from end --count
  prints new bark consume t -g g --from end
  contains "$(on_terminal bark consume t -g g --from beginning)" 'does not move them'
}

@test "a topic takes its groups' offsets with it" {
  seq 3 | bark produce t
  bark consume t -g g >/dev/null
  fails 3 "as in 'bark group reset g t'" bark group reset t g --to 0
  bark topic delete t --yes
  prints '' find "$BARK_DIR" -name offsets
  fails 3 "group 'g' has no offsets" bark group describe g
}

@test "a signal ends a member whose reader stalls in bulk, and just what was taken is committed" {
  seq 10000000 12000000 | bark produce t
  mkfifo pipe
  background sh -c 'exec bark consume t -g g >pipe'
  exec 4<pipe
  dd bs=900000 count=10 iflag=fullblock status=none <&4 >taken
  kill "$pid"
  ends_with 143 "$pid"
  exec 4<&-
  bark consume t -g g | cat taken - | cmp - <(seq 10000000 12000000)
}
