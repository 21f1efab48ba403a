# For the tests of commands as workers.

# script_named NAME: saves stdin as the shell script ./NAME.
script_named() {
  { echo '#!/usr/bin/env bash' && cat; } >"$1"
  chmod +x "$1"
}

# committed GROUP: its offset in each partition.
committed() { bark group describe "$1" --json | jq .committed; }

count_lines() { wc -l <"$1"; }

# is_gone PID: an orphan stays a zombie where process 1 does not reap it.
is_gone() { [[ $(ps -o stat= -p "$1") == ?(Z*) ]]; }

# headers_of TOPIC NAME...: the values of these headers in each record, with - for a missing one.
headers_of() {
  bark replay "$1" -J | jq -r --args '(.headers // []) as $all |
    ([range(0; $all | length; 2) | {($all[.]): $all[. + 1]}] | add) as $last |
    [$ARGS.positional[] | $last[.] // "-"] | join("|")' "${@:2}"
}
