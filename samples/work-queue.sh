#!/usr/bin/env bash
# A work queue: four workers share twelve partitions, through retries, dead letters and a kill -9.
#
#   work-queue.sh [FOLDER]    works in an empty FOLDER, or else in a scratch one
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
export BARK_DIR=$PWD/log

# The job comes on stdin, and status 0 means that it is done. It runs at least once, so a repeat
# must do no harm. The case stages three kinds of trouble.
cat >work <<'END'
#!/bin/sh
read -r job
first_try() { mkdir "tried/$job" 2>/dev/null; }
case $job in
  *0) if first_try; then exit 1; fi ;;                      # a hiccup, which a retry gets past
  13 | 37) [ -e fixed ] || exit 1 ;;                        # a bug, which no retry gets past
  24) if first_try; then kill -9 "$PPID" && exit 1; fi ;;   # the worker dies in mid-job
esac
touch "done/$job"
END
chmod +x work
mkdir tried 'done'
worker=(bark consume jobs -g workers --each --retries 2 --dead-letter jobs.dead -- ./work)
count_done() { find 'done' -type f | wc -l; }

# A partition has one worker at a time, so twelve leave room for up to twelve workers.
bark topic create jobs --partitions 12
seq 48 | bark produce jobs

# A worker exits when the whole queue is done. The others take over a dead one's partitions.
pids=()
for _ in 1 2 3 4; do
  "${worker[@]}" &
  pids+=($!)
done
lost=0
for pid in "${pids[@]}"; do wait "$pid" || lost=$((lost + 1)); done
echo "workers lost: $lost of 4"
echo "jobs done: $(count_done) of 48"

# A dead letter's headers say why it failed, and where it came from.
bark replay jobs.dead --format 'dead letter: job %s, %h\n'

# Mend the bug and redrive. The group sees to it that each dead letter goes back just once.
touch fixed
bark pipe jobs.dead jobs -g redrive
"${worker[@]}"
echo "jobs done after the redrive: $(count_done) of 48"
