#!/usr/bin/env bats

load helpers

@test "a topic's schema makes its input JSON, and what fails it cannot be kept" {
  echo '{"type":"object","required":["id"]}' >schema
  bark topic create t --schema schema
  printf '[\n {"id": 1},\n {"no": 2},\n {"id": 3}\n]\n' >in
  fails 4 'in:3: ' bark produce t in --on-error keep
  bark produce t in --dead-letter dead
  prints '{"id":1} {"id":1} {"id":3}' bark replay t
  prints '{"no": 2}' bark replay dead
}

@test "a schema that is stored already loads, even if it could not be registered today" {
  echo '{}' >schema
  bark topic create t --schema schema
  bark produce t -v '{}'
  stored=$(find "$BARK_DIR" -path '*schema*' -type f)
  cat >"$stored" <<'END'
{"$schema":"http://json-schema.org/draft-07/schema#","dependentRequired":{"a":["b"]}}
END
  fails 4 "draft 7, which \$schema names, has no keyword 'dependentRequired'" \
    bark topic create u --schema "$stored"
  # Without topic.json, repair adopts the schema's file as it finds it.
  find "$BARK_DIR" -name topic.json -delete
  bark repair t
  bark produce t -v '{"a":1,"b":2}'
  fails 4 '.b is missing' bark produce t -v '{"a":1}'
}

@test "a long array is checked for repeats in bounded memory" {
  skip_if_sanitized
  echo '{"uniqueItems":true}' >schema
  bark topic create t --schema schema
  { printf '['; yes 0, | head -n 30000000 | tr -d '\n'; echo '0]'; } >in
  fails 4 'breaks "uniqueItems"' bash -c 'ulimit -v 1048576; bark produce t in'
}
