#!/usr/bin/env bats
# No key, value, header or schema may control a terminal, or reorder what it shows.

load helpers

controls=($'\xc2\x9b' $'\xe2\x80\xae' $'\xe2\x81\xa6' $'\xe2\x80\xa8' $'\x7f')

shows_safely() {
  local shown control
  shown=$(NO_COLOR=1 on_terminal "$@")
  contains "$shown" '<'
  for control in "${controls[@]}"; do lacks "$shown" "$control"; done
}

setup() {
  common_setup
  text="<$(printf %s "${controls[@]}")>"
  bark produce t -k "$text" -v "{\"a\":\"$text\"}" -H "$text=$text"
}

@test "every reader and report escapes control characters on a terminal" {
  shows_safely bark replay t
  shows_safely bark tail t -J
  shows_safely bark consume t -g g -J --payload-json
  shows_safely bark replay t --format '%k %h\n'
  shows_safely bark inspect t --records
  shows_safely bark inspect t --records -J
  shows_safely bark inspect t --stats
  shows_safely bark inspect t --stats -J
}

@test "a schema is escaped on a terminal, and keeps its bytes in a pipe" {
  printf '{"title": "%s"}\n' "$text" >schema.json
  bark topic schema t schema.json
  shows_safely bark topic schema t
  prints "$text" jq -r .title < <(on_terminal bark topic schema t)
  bark topic schema t | cmp - schema.json
}

@test "escaped JSON means the same, and other text stays as it is" {
  prints "$text" jq -r .key < <(bark inspect t --records -J)
  prints "$text" jq -r .key < <(NO_COLOR=1 on_terminal bark replay t -J)
  prints "$text" bark replay t --format %k
  bark produce u -v 'é — שלום €'
  prints 'é — שלום €' on_terminal bark replay u
}
