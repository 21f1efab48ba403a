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

@test "with nothing to go by, the error says what to set" {
  fails 2 'give -d DIR or set' env -u BARK_DIR -u HOME bark topic list
}
