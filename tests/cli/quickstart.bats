#!/usr/bin/env bats

load helpers

@test "the quickstart stores a file, follows, replays and inspects it, and leaves nothing behind" {
  seq --format 'line %g of a file with a space in its name' 5000 >'a file'
  mkdir tmp
  TMPDIR=$PWD/tmp run -0 "$REPOSITORY/samples/quickstart.sh" 'a file'
  contains "$output" $'$ bark tail history -n 3\nline 4998 of'
  contains "$output" $'$ cat seen\nhello from a second producer\nand goodbye\n'
  contains "$output" $'--from 2500 -n 3\nline 2501 of'
  prints 2 grep -cxF "$(sha256sum <'a file')" <<<"$output"
  contains "$output" 00000000000000000000.log
  prints '' ls tmp
  [ ! -e "$BARK_DIR" ]
}

@test "the quickstart finds a file of this machine by itself" {
  run -0 "$REPOSITORY/samples/quickstart.sh"
  contains "$output" 'and goodbye'
}
