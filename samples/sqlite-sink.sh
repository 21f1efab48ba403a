#!/usr/bin/env bash
# A sink: load a topic into SQLite, 100 records or 5 seconds at a time. A repeat does no harm.
#
#   sqlite-sink.sh [FOLDER]    works in an empty FOLDER, or else in a scratch one
set -euo pipefail
command -v sqlite3 >/dev/null || { echo 'This sample needs sqlite3.' >&2 && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
export BARK_DIR=$PWD/log

# A record's partition and offset name it for ever, which makes them the primary key.
sqlite3 shop.db 'CREATE TABLE sales (part INT, off INT, amount INT, PRIMARY KEY (part, off))'

# A chunk of envelopes comes on stdin and goes in as one transaction. Bark commits the chunk only
# after that, so a crash between the two brings it again, and the key turns it away.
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

echo "# The worst repeat there is: the group forgets all that it has done."
bark group reset sink sales --to beginning
sink
