#!/usr/bin/env bash
# A service's output, kept under retention and searched by time during an incident.
#
#   service-logs.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# This function fakes ten days of logs: a line a minute, and five bad minutes two days ago.
now=$(date +%s)
incident=$((now - 2 * 86400))
service() {
  awk -v now="$now" -v bad="$incident" 'BEGIN {
    for (t = now - 10 * 86400; t < now; t += 60)
      printf "{\"time\":%d,%s}\n", t, (t >= bad && t < bad + 300 ? \
        "\"status\":503,\"error\":\"database is full\"" : "\"status\":200")
  }'
}

# Retention drops whole segments. They are tiny here, so that ten days fill many.
bark topic create web -c retention.ms=30d -c segment.bytes=32k
# Each record takes its time from its line. A line that is not JSON is kept too, as it is.
service 2>&1 | bark produce web --time-field time --on-error keep --batch-size 8k
echo "shipped: $(bark replay web --count) lines"

# A week turns out to be enough. In production, run `bark cleanup` from cron.
bark topic config web retention.ms=7d
bark cleanup
echo "kept: $(bark replay web --count) lines"
echo "over 8 days old: $(bark replay web --to -8d --count) lines"

# Find the first error. Bark looks up a time range in its index, and scans nothing outside it.
began=$(bark replay web --from -3d --where 'status >= 500' -n 1 --format %d)
echo "errors since $began: $(bark replay web --from "$began" --where 'status >= 500' --count)"

echo "# The two minutes on either side of the first error:"
bark replay web --from "@$((incident - 120))" --to "@$((incident + 120))" --format '%d %s\n'
