#!/usr/bin/env bats

load helpers

# Runs the commands of a transcript, and prints the new transcript. A command starts with "$ ", and
# continues over the lines that start with four spaces.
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

# example PAGE WORDS: prints the example of a man page or a document that contains the words.
example() {
  local text
  if [[ $1 == man/* ]]; then
    text=$(sed -n '/^\.EX/,/^\.EE/p' "$REPOSITORY/$1" |
      sed "s/^\.E[XE]//; s/\\\\&//g; s/\\\\-/-/g; s/\\\\(aq/'/g; s/\\\\e/\\\\/g")
  else
    # shellcheck disable=SC2016  # the backticks are Markdown's
    text=$(sed -n '/^```sh/,/^```/{s/^`.*//; p}' "$REPOSITORY/$1")
  fi
  awk -v RS= -v words="$2" 'index($0, words) { found = 1; print } END { exit !found }' <<<"$text"
}

# handler NAME: writes a script that logs each line of its stdin to `handled`, and fails on "bad".
handler() {
  cat >"$1" <<'END'
#!/bin/sh
while read -r line; do
  [ "$line" != bad ] || exit 1
  echo "$line" >>handled
done
END
  chmod +x "$1"
}

@test "the guide's examples print what it shows" {
  needs jq sqlite3
  examples_hold_in docs/guide.md
}

@test "the README's transcript is what its commands print" {
  examples_hold_in README.md
}

@test "the examples of loading data print what the page shows" {
  examples_hold_in docs/input.md
}

@test "the examples of schemas print what the page shows" {
  needs jq
  examples_hold_in docs/schemas.md
}

@test "the cron example bills each good order once, and dead-letters the bad one" {
  handler bill
  printf '%s\n' a bad c | bark produce orders
  example man/bark-consume.1 ./bill | sed "s|/srv/log|$BARK_DIR|" >script
  sh -e script
  sh -e script
  prints 'a c' cat handled
  prints bad bark replay failed
}

@test "the example workers handle each good job once, and a dead letter is sent back once" {
  handler work
  { example docs/groups.md ./work | sed 's/ -f / --timeout 1s /' && echo wait; } >workers
  sed -i '1a printf "%s\\n" a bad c | bark produce jobs -p 0' workers
  sh -e workers
  prints 'a c' cat handled
  example docs/groups.md redrive >script
  sh -e script
  sh -e script
  prints 'a bad bad c' sort < <(bark replay jobs)
}

@test "the example copy keeps every record in its partition" {
  for partition in 0 1 2; do bark produce pets --partitions 3 -p "$partition" -v "$partition"; done
  example man/bark-envelope.5 --keep-partition >script
  bash -eo pipefail script
  prints '0=0 1=1 2=2' bark replay pets.copy --format '%p=%s\n'
}

@test "the backup script refuses a missing folder, and does not overwrite a backup" {
  example docs/durability.md /backup/log | sed "s|/backup/log|$PWD/backup|" >script
  bark produce t -v first
  run -1 sh script
  [ ! -e backup ]
  mkdir backup
  sh script
  bark produce t -v second
  run -1 sh script
  prints first bark replay t -d backup
}
