#!/usr/bin/env bats
# tests/data/format-N.tar.gz is a directory as the first release of that format wrote it. It is never
# made again: every later release must open it whole.

load helpers

@test "a directory of format 1 reads, verifies and takes appends" {
  tar xzf "$REPOSITORY/tests/data/format-1.tar.gz"
  export BARK_DIR=$PWD/format-1/log
  bark inspect --verify --seal format-1/seal.json
  for topic in events copied table; do
    diff "format-1/$topic.jsonl" <(bark replay "$topic" -J)
  done
  prints '0=100,1=100' bark topic offsets events
  prints '0=5,1=5' bark topic offsets events --at beginning

  prints 183 bark consume events -g reader --count
  bark produce events -v '{"n":201}'
  fails 4 'schema' bark produce events -v '[]'
  bark pipe events copied -g copier
  prints 191 bark replay copied --count

  echo b:new | bark produce table -K:
  bark compact table
  prints 'a:3 b:new' bark replay table --latest -K:
  bark inspect --verify
}
