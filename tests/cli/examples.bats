#!/usr/bin/env bats
# Runs the examples that end each command's --help.

load helpers

commands() { bark --help | sed -n '/ commands:$/,/^Options/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p'; }

# Prints a command's examples, one to a line. A line that ends in && continues on the next.
examples_of() {
  bark "$@" --help | sed '1,/^Examples:$/d; s/^ *//; /^#/d' | sed -e :join -e '/&&$/ { N; s/\n/ /; b join }'
}

# Creates the topics, the group and the files that the examples name.
prepare() {
  printf '{"user":"%s","total":%d}\n' alice 5 bob 250 alice 120 >orders.jsonl
  echo '{"type":"object","required":["user"]}' >order.schema.json
  printf '#!/bin/sh\ncat >>handled\n' >handle
  chmod +x handle
  mkdir -p logs
  date >logs/app.log
  bark produce orders --partitions 2 --key-field user orders.jsonl
  bark produce scratch -v x
  bark consume orders -g billing -n 1 >/dev/null
}

# An example runs on a terminal whose user confirms. One that follows must run until the limit.
example_works() {
  if [[ "$1 " == *' -f '* && $1 != *--timeout* ]]; then
    fails 124 '' timeout 2 bash -c "exec $1"
  else
    # script(1) waits two seconds for typed input that is never read, so the shell reads it last.
    TYPED=$'y\n' on_terminal bash -o pipefail -c "trap 'read -rt 0.01' EXIT; $1" >shown ||
      complain "$1" "$(<shown)"
  fi
}

@test "every command's help ends with examples, and each of them succeeds" {
  needs jq
  mapfile -t names < <(commands)
  ((${#names[@]} > 20))
  for name in "${names[@]}"; do
    read -ra words <<<"$name"
    mkdir "$BATS_TEST_TMPDIR/$name"
    cd "$BATS_TEST_TMPDIR/$name"
    export BARK_DIR=$PWD/log
    prepare
    mapfile -t examples < <(examples_of "${words[@]}")
    contains "${examples[*]}" "bark $name"
    for example in "${examples[@]}"; do
      example_works "$example"
      lacks "$example" --yes
      # Without --each, a retry would repeat the good records of a chunk.
      [[ ! $example =~ consume.*--(retries|dead-letter) ]] || contains "$example" --each
    done
  done
}
