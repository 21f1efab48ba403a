#!/usr/bin/env bash
# Enrichment: join a stream of clicks with a table of profiles, exactly once.
#
#   enrichment.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
command -v jq >/dev/null || { echo 'This sample needs jq.' >&2 && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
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

# This script runs once for each chunk of clicks, and sees the profiles as they are at that time. If
# it fails, Bark discards its output and does not commit the chunk. Each run reads the whole table,
# so the chunks are large.
cat >enrich <<'END'
#!/bin/sh
set -e
profiles=$(mktemp)
trap 'rm -f "$profiles"' EXIT
bark replay profiles --latest -J --payload-json >"$profiles"
# from_entries takes linear time, but jq 1.6's INDEX takes quadratic time.
jq -nc --slurpfile rows "$profiles" '
  ($rows | map({key, value: .payload.city}) | from_entries) as $cities
  | inputs | .city = $cities[.user]'
END
chmod +x enrich

bark topic create clicks
printf '{"user":"%s","page":"%s"}\n' ann /menu bob /cart cy /help | bark produce clicks
bark pipe clicks clicks.enriched -g enricher --key-field user --chunk 100000 -- ./enrich

# Bob moves, and clicks again. The second run reads only the new click; -f would keep it running.
bark produce profiles -k bob -v '{"city":"Quito"}'
bark produce clicks -v '{"user":"bob","page":"/pay"}'
bark pipe clicks clicks.enriched -g enricher --key-field user --chunk 100000 -- ./enrich

bark replay clicks.enriched
