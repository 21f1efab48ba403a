#!/usr/bin/env bash
# A work queue: four workers share twelve partitions, through retries, dead letters and a kill -9.
#
#   work-queue.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# The handler reads a job from stdin, and exits with 0 when it is done. A job can run twice, so a
# repeat must do no harm. The case statement simulates three kinds of failure.
cat >work <<'END'
#!/bin/sh
read -r job
first_try() { mkdir "tried/$job" 2>/dev/null; }
case $job in
  *0) if first_try; then exit 1; fi ;;                      # a temporary failure; the retry works
  13 | 37) [ -e fixed ] || exit 1 ;;                        # a bug; every retry fails
  24) if first_try; then kill -9 "$PPID" && exit 1; fi ;;   # the worker dies during the job
esac
touch "done/$job"
END
chmod +x work
mkdir tried 'done'
worker=(bark consume jobs -g workers --each --retries 2 --dead-letter jobs.dead -- ./work)
count_done() { find 'done' -type f | wc -l; }

# A partition has one worker at a time, so twelve partitions allow up to twelve workers.
bark topic create jobs --partitions 12
seq 48 | bark produce jobs

# A worker exits when the whole queue is done. The others take over a dead worker's partitions.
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

# Fix the bug, and send the dead letters back. The group makes sure that each is sent only once.
touch fixed
bark pipe jobs.dead jobs -g redrive
"${worker[@]}"
echo "jobs done after the redrive: $(count_done) of 48"
