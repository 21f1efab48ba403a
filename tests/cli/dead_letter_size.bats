load helpers
load jobs

@test "a record at max.message.bytes is parked and sent back, however often it fails" {
  bark topic create t -c max.message.bytes=100
  bark topic create d -c max.message.bytes=100
  value=$(printf %0100d 7)
  bark produce t -v "$value"
  # The command's name is part of bark.error, so that a few rounds fill the allowance.
  ln -s "$(type -P false)" "$(printf %0200d 0)"
  for _ in {1..45}; do
    bark consume t -g g --dead-letter d -- "./$(printf %0200d 0)" 2>/dev/null
    bark pipe d t -g redrive
  done
  prints 46 bark replay t --count --grep "^$value\$"
  prints t:0:44 tail -n 1 <(headers_of d bark.source)
}

@test "produce parks a line at max.message.bytes, and an envelope brings it back" {
  bark topic create t -c max.message.bytes=100
  bark topic create d -c max.message.bytes=100
  printf '%0100d\n' 7 | bark produce t -K: --dead-letter d
  bark replay d -J | bark produce t -J
  prints "$(printf %0100d 7)" bark replay t
}

@test "the allowance is only for the dead-letter headers, and is bounded" {
  bark topic create t -c max.message.bytes=100
  fails 4 max.message.bytes bark produce t -v "$(printf %0101d 7)" -H bark.error=x
  fails 4 max.message.bytes bark produce t -v "$(printf %0100d 7)" -H bark.other=x
  fails 4 max.message.bytes bark produce t -v x -H "bark.error=$(printf %05000d 7)"
}

@test "a new dead-letter topic has room for the source's largest record" {
  bark topic create t -c max.message.bytes=100MiB
  head -c 70000000 /dev/zero | bark produce t
  bark consume t --dead-letter d -- false
  prints 70000000 bark replay d --format %S
}
