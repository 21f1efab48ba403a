#!/usr/bin/env bats
# Which log directory a command uses.

load helpers

@test "-d comes first, then BARK_DIR, then XDG_DATA_HOME, then HOME" {
  export XDG_DATA_HOME=$PWD/data
  bark -d given topic create a
  bark topic create b
  BARK_DIR='' bark topic create c
  BARK_DIR='' XDG_DATA_HOME='' bark topic create d
  prints a bark topic -d given list
  prints b bark topic list --dir="$BARK_DIR"
  prints c bark topic list -d data/bark
  prints d bark topic list -d "$HOME/.local/share/bark"
}

@test "a relative XDG_DATA_HOME is ignored" {
  BARK_DIR='' XDG_DATA_HOME=data bark topic create a
  prints a bark topic list -d "$HOME/.local/share/bark"
}

@test "with no directory and no variable set, the error says what to set" {
  fails 2 'give -d DIR or set' env -u BARK_DIR -u HOME bark topic list
}

@test "a default directory is private, and one that was named follows the umask" {
  umask 022
  BARK_DIR='' bark produce t -v 1
  prints '700 700 700' stat -c %a "$HOME"/.local{,/share,/share/bark}
  BARK_DIR='' XDG_DATA_HOME=$PWD/data bark produce t -v 1
  prints 700 stat -c %a data/bark
  bark produce t -v 1
  prints 755 stat -c %a "$BARK_DIR"
}

@test "a URL or a path on another host is refused, and no folder is made" {
  for place in s3://b/x file:///tmp/x me@standby:bark standby:/var/log 10.0.0.12:9092 -; do
    fails 2 'write ./NAME' bark --dir="$place" produce t -v 1
    BARK_DIR=$place fails 2 'BARK_DIR' bark produce t -v 1
  done
  fails 2 'has left the ~' bark --dir=~/log produce t -v 1
  prints '' ls -A
}

@test "a local name with a colon is accepted" {
  for place in ./me@standby:bark logs/a:b backup-2024-03-05T10:20:30 ./a:b a:b; do
    bark -d "$place" produce t -v 1
  done
  prints '1 1' bark -d a:b replay t
}

@test "commands that go through everything warn of a named directory that does not exist" {
  for command in cleanup inspect 'inspect --prometheus' 'topic list' 'group list'; do
    read -r -a words <<<"$command"
    fails 0 'typo does not exist; check -d' bark -d typo "${words[@]}"
    [[ -z $output ]]
    fails 0 'does not exist; check' bark "${words[@]}"
    BARK_DIR='' run bark "${words[@]}"
    lacks "$output" warning
    run bark -d . "${words[@]}"
    lacks "$output" warning
  done
}
