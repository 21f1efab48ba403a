#!/usr/bin/env bats
# Every other test trusts the helpers to fail when they should.

load helpers

@test "prints wants the output and success" {
  prints '1 2' seq 2
  run -1 prints '1 3' seq 2
  run -1 prints '' false
}

@test "fails wants the status and the words" {
  fails 3 gone sh -c 'echo gone >&2; exit 3'
  run -1 fails 3 other sh -c 'echo gone >&2; exit 3'
  run -1 fails 1 gone sh -c 'echo gone >&2; kill -SEGV $$'
}

@test "a test that cannot run is skipped, but fails in CI" {
  skip() { echo "skipped: $1"; }
  CI='' prints 'skipped: no-such-program is missing' needs no-such-program
  CI=true run -1 needs no-such-program
  contains "$output" 'this test cannot run: no-such-program is missing'
}

@test "eventually gives up" {
  WAIT_SECONDS=0 run -1 eventually false
}

@test "a background process has the call's input, and takes SIGINT" {
  background sh -c 'cat >copy; exec sleep 60' <<<text
  eventually prints text cat copy
  kill -INT "$pid"
  ends_with 130 "$pid"
}

@test "on_terminal gives a terminal, types on it, and keeps the status" {
  # shellcheck disable=SC2016  # the inner shell expands it
  TYPED=$'yes\n' run -3 on_terminal sh -c '[ -t 0 ] && [ -t 1 ] && read -r a && echo "got $a"; exit 3'
  contains "$output" 'got yes'
}
