#!/usr/bin/env bats
# Commands that take a glob, while topics come and go.

load helpers
load faults

@test "a note names the topics that a glob leaves out, and erasure warns of them" {
  for topic in a __jobs __consumer_offsets; do bark produce "$topic" -k ann -v "$topic"; done
  for command in 'replay *' 'tail * --timeout 300ms' 'consume * -g g' 'mirror * --to copy' \
    'cleanup *' 'compact * --force' 'seal *' 'pipe *[as] z -g p'; do
    read -ra words <<<"$command"
    fails 0 "the glob leaves out '__jobs';" bark "${words[@]}"
    prints 1 grep -c 'leaves out' <<<"$stderr"
  done
  fails 0 'warning: erasure skips' bark compact '*' --erase -k ann --yes -q
  contains "$stderr" "'__consumer_offsets', '__jobs'"
  prints '__jobs __consumer_offsets' bark replay '*' '__*' 2>errors
  [[ ! -s errors ]]
}

follows_past_a_deletion() {
  bark produce x1 -v one --partitions 3
  bark produce x2 -v two
  background bark "$@" >out 2>errors
  eventually prints 'one two' sort out
  bark topic delete x1 --yes
  eventually grep -q "topic 'x1' was deleted" errors
  bark produce x2 -v three
  eventually has_lines 3 out
  bark produce x1 -v again
  eventually prints 'again one three two' sort out
  prints 1 grep -c . errors
}

@test "tail -f goes on when a topic of its glob is deleted, and reads a new one of that name" {
  follows_past_a_deletion tail 'x*' -f
}

@test "consume -f with a command and no group does the same" {
  follows_past_a_deletion consume 'x*' -f -- cat
}

@test "a topic that is given by name must not be deleted, even if a glob finds it too" {
  bark produce x1 -v one
  background bark tail 'x*' x1 -f >out 2>errors
  eventually prints one cat out
  bark topic delete x1 --yes
  ends_with 3 "$pid"
}

@test "replay goes on when a topic of its glob is deleted before its turn" {
  bark topic create x2 -c segment.bytes=64k
  seq -f '%0100g' 50000 | bark produce x1 --timestamp 2026-01-01
  seq 50000 | bark produce x2 --timestamp 2026-01-02 --batch-size 16k
  bark produce x3 -v last --timestamp 2026-01-03
  { bark replay 'x*' 2>errors && touch succeeded; } |
    { read -r && bark topic delete x2 --yes && tail -n 1; } >out
  prints last cat out
  [[ -e succeeded ]]
  contains "$(<errors)" "topic 'x2' was deleted"
}

# Stops the command as it opens the segment of x1, and deletes x2 meanwhile.
loses_topic_midway() {
  can_trace
  for topic in x1 x2 x3; do printf 'k:old\nk:%s\n' "$topic" | bark produce "$topic" -K:; done
  background strace -o trace -P "$BARK_DIR/x1-0/00000000000000000000.log" \
    -e inject=openat:signal=STOP:when=1 bark "$@" >out 2>errors
  eventually grep -q 'stopped by SIGSTOP' trace
  bark topic delete x2 --yes
  kill -CONT -- "-$pid"
  ends_with 0 "$pid"
  prints "bark: topic 'x2' was deleted; going on without it" cat errors
}

@test "--count goes on when a topic of its glob is deleted" {
  loses_topic_midway replay 'x*' --count
  prints 4 cat out
}

@test "a group's --count goes on when a topic of its glob is deleted" {
  loses_topic_midway consume 'x*' -g g --count
  prints 4 cat out
}

@test "--latest goes on when a topic of its glob is deleted" {
  loses_topic_midway replay 'x*' --latest
  prints 'x1 x3' cat out
}

@test "compact goes on when a topic of its glob is deleted" {
  loses_topic_midway compact 'x*' --force
  prints 'x1 x3' bark replay 'x*'
}

@test "erasure goes on when a topic of its glob is deleted" {
  loses_topic_midway compact 'x*' --erase --grep old --yes
  prints 'x1 x3' bark replay 'x*'
}

@test "among many topics, a follower takes up a new topic and a new partition" {
  for number in $(seq 120); do bark topic create "t$number"; done
  bark produce t1 -v first
  background bark tail 't*' -f >out
  eventually prints first cat out
  bark topic alter t7 -p 2
  bark produce t7 -p 1 -v grown
  bark produce tx -v new
  eventually prints 'first grown new' sort out
}

@test "an idle follower of six times the topics makes about as many calls" {
  can_trace
  # The number of calls in each round of work between two waits, once the follower has started.
  rounds() {
    awk '/= 0 \(Timeout\)/ { if (watching && calls > 20) print calls; calls = 0; next }
      /^inotify_add_watch/ { watching = 1 } { calls++ }' "$1"
  }
  has_rescanned_thrice() { (($(rounds "$1" | wc -l) >= 4)); }
  idle_calls() { rounds "$1" | sort -n | head -n 1; }
  for topics in 50 300; do
    seq -f 't%g' "$topics" | xargs -n 1 -P 4 bark topic create -d "log$topics"
    background strace -o "trace$topics" bark tail '*' -f -d "log$topics"
  done
  for topics in 50 300; do eventually has_rescanned_thrice "trace$topics"; done
  few=$(idle_calls trace50)
  many=$(idle_calls trace300)
  ((few > 0 && many > 0 && many < 2 * few))
}

@test "a follower that runs out of inotify watches polls the other topics" {
  can_trace
  for topic in a b c; do bark topic create "$topic"; done
  background inject inotify_add_watch:error=ENOSPC:when=2+ bark tail '*' -f >out 2>errors
  eventually grep -q max_user_watches errors
  for topic in a b c; do bark produce "$topic" -v "$topic"; done
  eventually prints 'a b c' sort out
}

@test "erasure in ten times the topics, with a group each, makes about ten times the calls" {
  can_trace
  erasure_calls() {
    export BARK_DIR=$PWD/log$1
    for number in $(seq "$1"); do
      bark produce "t$number" -v 1
      bark consume "t$number" -g "g$number" >/dev/null
    done
    strace -f -o trace bark compact '*' --erase -k ann --yes
    wc -l <trace
  }
  few=$(erasure_calls 10)
  many=$(erasure_calls 100)
  ((many < 12 * few))
}
