#!/usr/bin/env bash
# A sink: load a topic into SQLite, 100 records or 5 seconds at a time. A repeat does no harm.
#
#   sqlite-sink.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
command -v sqlite3 >/dev/null || { echo 'This sample needs sqlite3.' >&2 && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# A record's partition and offset identify it within its topic, so they are the primary key.
sqlite3 shop.db 'CREATE TABLE sales (part INT, off INT, amount INT, PRIMARY KEY (part, off))'

# This script inserts the envelopes on its stdin in one transaction. Bark commits the chunk only
# afterwards, so a crash in between repeats the chunk, and the primary key rejects the duplicates.
cat >load <<'END'
#!/bin/sh
exec sqlite3 -bail shop.db '.timeout 30000' \
  'CREATE TEMP TABLE chunk (e TEXT)' '.mode tabs' '.import /dev/stdin chunk' "
  INSERT OR IGNORE INTO sales
    SELECT e->>'partition', e->>'offset', e->>'$.payload.amount' FROM chunk;
  SELECT format('chunk of %d, %d new', count(*), changes()) FROM chunk"
END
chmod +x load

# Without -n, this is a service that runs until it is stopped.
sink() {
  bark consume sales -g sink -f -n 250 --chunk 100 --chunk-wait 5s -J --payload-json -- ./load
  sqlite3 shop.db "SELECT format('table: %d rows, total %d', count(*), sum(amount)) FROM sales"
}

bark topic create sales
seq -f '{"amount":%g}' 250 | bark produce sales
sink

echo "# Rewind the group, so that every record is delivered again."
bark group reset sink sales --to beginning
sink
