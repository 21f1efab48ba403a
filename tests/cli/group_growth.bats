# Ten times the topics, groups or members may take at most twenty times the system calls.
load helpers
load faults

# calls COMMAND...: how many system calls it makes on files.
calls() {
  strace -f -qq -o trace -e trace=%file,%desc "$@" >/dev/null
  wc -l <trace
}
grows_linearly() { (($2 <= 20 * $1)) || complain "$1 calls became $2"; }

make_topics() {
  export BARK_DIR=$PWD/log$1
  for n in $(seq "$1"); do bark produce "t$n" -v "$n"; done
}

@test "a first consume of many topics, and inspect with a group for each, grow linearly" {
  can_trace
  for size in 15 150; do
    make_topics $size
    first[size]=$(calls bark consume '*' -g all)
    for n in $(seq $size); do bark consume "t$n" -g "g$n" >/dev/null; done
    overview[size]=$(calls bark inspect)
    metrics[size]=$(calls bark inspect --prometheus)
  done
  grows_linearly "${first[15]}" "${first[150]}"
  grows_linearly "${overview[15]}" "${overview[150]}"
  grows_linearly "${metrics[15]}" "${metrics[150]}"
}

has_members() { prints "$1" sh -c "bark group describe g --json | jq .owner | grep -v null | sort -u | wc -l"; }
count_in_trace() { tail -n "+$((mark + 1))" trace | grep -c "$1"; }
has_slept() { (($(count_in_trace ppoll) >= $1)); }

# The traced member looks at the others at most twice in twelve sleeps.
takes_turns() {
  mark=$(wc -l <trace)
  eventually has_slept 12
  (($(count_in_trace 'members".*O_DIRECTORY') <= 2 && $(count_in_trace F_OFD_GETLK) <= 2 * 12))
}

@test "idle members take turns to check on each other, and still replace one that dies" {
  can_trace
  bark topic create t -p 12
  for _ in {1..11}; do background bark consume t -g g -f; done
  background strace -qq -o trace -e trace=ppoll,openat,fcntl bark consume t -g g -f
  eventually has_members 12
  eventually takes_turns
  kill -KILL "${background_pids[0]}"
  eventually prints 0 sh -c "bark group describe g --json | jq -s 'map(select(.owner == null)) | length'"
  has_members 11
}
