# How pipe reads what its command prints.
# shellcheck disable=SC2016,SC2154  # children expand these, and run sets $stderr
load helpers

# at_any_chunk_size SCHEMA 'records' ARGUMENT...: pipes t with the arguments, and gets the records.
at_any_chunk_size() {
  local size topic
  echo "$1" >schema.json
  for size in 1 2 1000; do
    topic=u$((++topics))
    bark topic create "$topic" --schema schema.json
    bark pipe t "$topic" -g "$topic" --chunk "$size" "${@:3}"
    prints "$2" bark replay "$topic"
  done
}

@test "records that are arrays pass through whole" {
  printf '%s\n' '[{"id":1},{"id":2}]' '[]' '{"id":3}' '[4]' | bark produce t
  at_any_chunk_size '{}' '[{"id":1},{"id":2}] [] {"id":3} [4]' -- cat
  at_any_chunk_size '{}' '[{"id":1},{"id":2}] [] {"id":3} [4]' -- jq .
}

@test "each printed value is judged alone" {
  printf '%s\n' '{}' '{"a": 1}' 7 '{"b": [2]}' | bark produce t
  at_any_chunk_size '{}' '{} {"a": 1} 7 {"b": [2]}' -- cat
  at_any_chunk_size '{}' '{} {"a":1} 7 {"b":[2]}' -- jq .
  at_any_chunk_size '{}' '{} {"a":1} {"b":[2]}' -- jq -cj objects
  at_any_chunk_size '{}' '{} {"a":1} {"b":[2]}' -- sh -c "jq -c objects | tr '\n' '\r'"
}

@test "objects on one line are split, even with blanks between them" {
  bark produce t -v x
  at_any_chunk_size '{}' '{"a":1} {"a":2}' -- echo '{"a":1} {"a":2}'
  at_any_chunk_size '{}' '{"a":1} {"a":2}' --key-field a -- echo '{"a":1} {"a":2}'
  at_any_chunk_size '{}' '{"a": "} {"}' -- echo '{"a": "} {"}'
}

@test "an array that the command makes of objects is split" {
  printf '%s\n' '{"id":1}' '{"id":2}' '{"id":3}' | bark produce t
  at_any_chunk_size '{}' '{"id":1} {"id":3}' -- jq -s 'map(select(.id != 2))'
  at_any_chunk_size '{}' '{"id":1} {"id":2} {"id":3}' -- jq -c 'if .id == 2 then [.] else . end'
  at_any_chunk_size '{}' '{"id":1} {"id":2} {"id":3}' -J -- jq -sc .
  at_any_chunk_size '{}' '{"id":1} {"id":2} {"id":3}' --key-field id -- jq -sc .
}

@test "a schema for arrays, or a delimiter, keeps them whole" {
  printf '%s\n' '{"tags":[]}' '{"tags":[{"a":1}]}' | bark produce t
  at_any_chunk_size '{"type":"array"}' '[] [{"a":1}]' -- jq -c .tags
  at_any_chunk_size '{}' '[] [{"a":1}]' -D '\n' -- jq -c .tags
}

@test "an error is reported at its line of the output" {
  bark produce t -v x
  fails 4 'line 6 of the output' bark pipe t u -g p --key-field id -- \
    printf '[{"id":1},{"id":2}]\n{\n"id":3\n}\n\n{"no":4}\n'
  fails 4 'line 2 of the output' bark pipe t u -g p --key-field id -- printf '{"id":1}\n[{"id":2},\n'
  prints 0 bark replay u --count
}

@test "-K warns once of empty keys, and with -Z they are no keys" {
  seq 6 | bark produce t
  fails 0 'empty key' bark pipe t u -g p -K: --chunk 2 -- cat
  [[ $stderr != *$'\n'* ]]
  fails 0 '' bark pipe t v -g q -K: -Z -- cat
  [[ -z $stderr ]]
  bark compact v >/dev/null
  prints '1 2 3 4 5 6' bark replay v
}

@test "a chunk's output is refused at the stated limit, within 1 GiB of memory" {
  skip_if_sanitized
  seq 2 | bark produce t
  ulimit -v 1048576
  fails 1 "'yes' printed more than the limit of 256.0 MiB for one chunk; give a smaller --chunk" \
    bark pipe t u -g p -- yes
  fails 1 "the records that 'sh' printed take more than the limit of 256.0 MiB" \
    bark pipe t u -g p --each -- sh -c 'yes "" | head -c 100000000'
  lacks "$stderr" --chunk
  prints 0 bark replay u --count
}

@test "group commit refuses an endless line, within 1 GiB of memory" {
  skip_if_sanitized
  seq 2 | bark produce t
  ulimit -v 1048576
  fails 4 'over the limit of 400.0 MiB' \
    sh -c '{ bark replay t -J -n 1; tr "\0" x </dev/zero; } | bark group commit g'
  prints 2 bark consume t -g g
}
