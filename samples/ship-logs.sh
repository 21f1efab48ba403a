#!/usr/bin/env bash
# Ships a service's log file, with its stack traces and its own times, through rotations and a crash.
#
#   ship-logs.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log
mkdir shop

# serve FIRST LAST: logs those requests as log4j would. Every 50th fails.
serve() {
  for request in $(seq "$1" "$2"); do
    if ((request % 50)); then
      printf '%(%F %T)T INFO request %d served\n' -1 "$request"
    else
      printf '%(%F %T)T ERROR request %d failed\n\tat shop.Cart.pay\n' -1 "$request"
    fi
  done >>shop/app.log
}

# rotate N: as logrotate does with dateext and compress.
rotate() {
  mv shop/app.log "shop/app.log-2026010$1"
  gzip "shop/app.log-2026010$1"
}

ship=(bark produce shop -f 'shop/*.log' --multiline '^\d{4}-' --detect-time)

# In production, the unit bark-follow@.service keeps this command running.
serve 1 100
bark topic create shop
"${ship[@]}" &
bark consume shop -n 99 --timeout 30s >/dev/null
kill -KILL $!
wait 2>/dev/null

# The log is rotated twice while nothing ships it.
serve 101 200 && rotate 1
serve 201 300 && rotate 2
serve 301 400
"${ship[@]}" --timeout 0s

echo "shipped: $(bark replay shop --count) records"
echo "failures with their traces: $(bark replay shop --grep '(?s)ERROR.*Cart' --count)"
