#!/usr/bin/env bats
# What inspect reads may be huge or endless, and its memory stays bounded.

load helpers

setup() {
  common_setup
  skip_if_sanitized
}

in_a_gibibyte() (ulimit -v 1048576 && "$@")

@test "an endless seal is refused by its limit, and a wide or deep one by what is wrong with it" {
  bark produce t -v x
  fails 4 'the limit is 256.0 MiB' in_a_gibibyte bark inspect --verify --seal - < <(tr '\0' ' ' </dev/zero)
  { printf '{"bark_seal":1,"topics":[' && yes '{},' | head -c 60000000 && echo '{}]}'; } >wide
  fails 4 '"topic" is missing' in_a_gibibyte bark inspect --verify --seal wide
  head -c 60000000 /dev/zero | tr '\0' '[' >deep
  fails 4 'deep is not a seal' in_a_gibibyte bark inspect --verify --seal deep
}

@test "a record with millions of headers is listed as text, and refused as JSON by the limit" {
  { printf '{"payload":"x","headers":[' && yes '"",null,' | head -n 4999999 | tr -d '\n' && echo '"",null]}'; } |
    bark produce t -J
  contains "$(in_a_gibibyte bark inspect t --records)" ',,,...  x'
  fails 1 'over 1000000 headers' in_a_gibibyte bark inspect t --records --json
  prints 5000000 grep -c null < <(in_a_gibibyte bark replay t -J | tr , '\n' | grep -v key)
}
