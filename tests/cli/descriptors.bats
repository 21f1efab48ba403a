#!/usr/bin/env bats
# One process stays within its limit on open files, however many partitions it writes to.

load helpers

limited() { (ulimit -n 300 && exec "$@"); }
has_copied() { [[ $(bark -d copy replay '*' --count) == "$1" ]]; }

@test "mirror -f shares one budget among its topics" {
  for topic in {a..p}; do seq 22 | bark produce "$topic" --partitions 22 --no-sync; done
  background limited bark mirror '*' --to copy -f
  eventually has_copied 352
  for topic in {a..p}; do seq 22 | bark produce "$topic" --no-sync; done
  eventually has_copied 704
}
