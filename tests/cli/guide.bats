#!/usr/bin/env bats

load helpers

# Types the commands of a transcript, and prints the transcript that comes of it. A command starts
# with "$ ", and goes on over the lines that start with four spaces.
retype() {
  local line command=
  while IFS= read -r line; do
    if [[ -n $command && $line == '    '* ]]; then
      command+=$'\n'$line
      continue
    fi
    [[ -z $command ]] || { echo "\$ $command" && bash -o pipefail -c "$command" </dev/null; } ||
      echo "[status $?]"
    command=
    [[ $line != '$ '* ]] || command=${line#'$ '}
  done
}

examples_hold_in() {
  awk '/^```/ { shown = /console/; next } shown' "$REPOSITORY/$1" >shown
  [ -s shown ]
  { cat shown && echo; } | retype >typed 2>&1
  diff --unified --ignore-trailing-space shown typed
}

@test "the guide's examples print what it shows" {
  needs jq sqlite3
  examples_hold_in docs/guide.md
}

@test "the README's transcript is what its commands print" {
  examples_hold_in README.md
}
