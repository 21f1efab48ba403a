#!/usr/bin/env bats
# The progress bar that long work draws on a terminal.

load helpers

setup() {
  common_setup
  seq 600000 >in
}

# slowly CALL FILE 'SHELL COMMAND': prints what it shows on a terminal. Each such system call on
# the file is delayed, so the work outlasts the bar's delay on any machine.
slowly() {
  on_terminal strace -f -o /dev/null -P "$PWD/$2" -e "inject=$1:delay_exit=100ms" sh -c "$3"
}

draws_and_erases() {
  [[ $1 =~ [0-9]+%\ \[#+\.+\]\ $2 && $1 == *$'\r\e[K' ]] || complain "no erased bar in: ${1@Q}"
}

@test "quick work draws no bar" {
  prints '' on_terminal bark produce t -v one
  prints '' on_terminal sh -c 'bark replay t >out'
}

@test "produce draws a bar for a long file and erases it, unless -q is given" {
  needs strace
  skip_if_sanitized
  draws_and_erases "$(slowly read in 'bark produce t in')" in
  prints '' slowly read in 'bark produce -q u in'
  prints 1200000 bark replay t u --count
}

@test "replay draws a bar beside its output, and never into it" {
  needs strace
  skip_if_sanitized
  bark produce t in
  draws_and_erases "$(slowly write out 'bark replay t >out')" reading
  cmp in out
}
