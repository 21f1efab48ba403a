#!/usr/bin/env bash
# SQL over a topic: each symbol's average price over its last three trades, in SQLite.
#
#   moving-average.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
command -v sqlite3 >/dev/null || { echo 'This sample needs sqlite3.' >&2 && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

bark topic create trades
printf '{"symbol":"%s","price":%d}\n' ACME 10 ZETA 200 ACME 14 ACME 18 ZETA 100 ACME 28 |
  bark produce trades --key-field symbol

# An envelope is one line with no tab in it, whatever the record holds, so it imports as one column.
# A key stays in one partition, where offsets give its order. Add --from -1h for the last hour only.
bark replay trades -J --payload-json | sqlite3 -bail :memory: \
  'CREATE TABLE trades (e TEXT)' '.mode tabs' '.import /dev/stdin trades' '.mode column' "
  SELECT e->>'key' AS symbol, e->>'$.payload.price' AS price,
         avg(e->>'$.payload.price') OVER (
           PARTITION BY e->>'key' ORDER BY e->>'offset' ROWS 2 PRECEDING) AS average
  FROM trades ORDER BY symbol, e->>'offset'"
