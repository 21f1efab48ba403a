#!/usr/bin/env bash
# Enrichment: join a stream of clicks with a table of profiles, exactly once.
#
#   enrichment.sh [FOLDER]    works in an empty FOLDER, or else in a scratch one
set -euo pipefail
command -v jq >/dev/null || { echo 'This sample needs jq.' >&2 && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
export BARK_DIR=$PWD/log

# A compacted topic is a table: a key's newest record is its row, and an empty value deletes it.
bark topic create profiles -c cleanup.policy=compact
bark produce profiles -K = --tombstones <<'END'
ann={"city":"Oslo"}
bob={"city":"Lima"}
cy={"city":"Pune"}
ann={"city":"Kyoto"}
cy=
END
bark compact profiles >/dev/null

# This runs once for each chunk of clicks, and so sees the profiles as they are then. If it fails,
# nothing that it printed counts, and the chunk is still to do. Each run reads the whole table, so
# the chunks are large.
cat >enrich <<'END'
#!/bin/sh
set -e
bark replay profiles --latest -J --payload-json >profiles.json
# from_entries takes linear time, where jq 1.6's INDEX takes quadratic.
jq -nc --slurpfile rows profiles.json '
  ($rows | map({key, value: .payload.city}) | from_entries) as $cities
  | inputs | .city = $cities[.user]'
END
chmod +x enrich

bark topic create clicks
printf '{"user":"%s","page":"%s"}\n' ann /menu bob /cart cy /help | bark produce clicks
bark pipe clicks clicks.enriched -g enricher --key-field user --chunk 100000 -- ./enrich

# Bob moves, and clicks again. The second run takes only the new click; -f would keep it running.
bark produce profiles -k bob -v '{"city":"Quito"}'
bark produce clicks -v '{"user":"bob","page":"/pay"}'
bark pipe clicks clicks.enriched -g enricher --key-field user --chunk 100000 -- ./enrich

bark replay clicks.enriched
