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
