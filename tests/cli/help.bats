#!/usr/bin/env bats
# What every command has in common: help, usage errors and the standard streams.

load helpers

# Prints each listed command's name.
commands() { bark --help | sed -n '/ commands:$/,/^Options/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p'; }

@test "--version and --help go to stdout, and make no directory" {
  [[ $(bark --version) =~ ^bark\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
  contains "$(bark --help)" 'bark COMMAND'
  prints "$(bark --help)" bark help
  [ ! -e "$BARK_DIR" ]
}

@test "with no command, the commands are listed and the status is 2" {
  fails 2 'no command was given' bark
  contains "$output" 'explain a command'
  lacks "$output" __complete
}

@test "every command has help that fits 80 columns, and no two of its options are spelled alike" {
  mapfile -t names < <(commands)
  contains "${names[*]}" help
  for name in "${names[@]}"; do
    read -ra words <<<"$name"
    bark "${words[@]}" --help >text
    contains "$(<text)" "bark $name"
    prints "$(<text)" bark help "${words[@]}"
    prints '' sed -n '/^  bark /d; /^.\{81\}/p' text
    bark __complete -- bark "${words[@]}" - | cut -f 1 | sort >spellings
    prints '' uniq -d spellings
  done
}

@test "a mistake is one line on stderr, with status 2" {
  fails 2 "bark: unknown command 'hlep'; did you mean 'help'?" bark hlep
  [ -z "$output" ]
  fails 2 "unknown command 'a\\x1b'" bark help $'a\e'
  fails 2 '--lock-timeout: ' bark --lock-timeout soon help
  fails 2 "--dir: the directory's name is empty" bark -d '' help
}

@test "a link named bark-COMMAND runs that command" {
  ln -s "$BARK" bark-help
  prints "$(bark help help)" ./bark-help help
}

@test "output that cannot be written is a failure" {
  fails 1 'cannot write stdout: No space left' bash -c 'bark --help >/dev/full'
  fails 1 'cannot write stdout' bash -c 'bark --help >&-'
}

@test "a pipe that nobody reads ends the command quietly" {
  mkfifo pipe
  run -0 bash -c 'exec 4<>pipe 5>pipe 4<&-; bark --help >&5'
  [ -z "$output" ]
}

@test "help and errors have colour only on a terminal that wants it" {
  contains "$(on_terminal bark --help)" $'\e[1mUsage'
  contains "$(on_terminal bark hlep)" $'\e[31mbark:'
  lacks "$(bark --help)" $'\e'
  lacks "$(NO_COLOR=1 on_terminal bark --help)" $'\e'
  lacks "$(TERM=dumb on_terminal bark --help)" $'\e'
}

@test "a common mistake is answered with what to type" {
  bark produce t -v a
  fails 2 "did you mean 'bark topic list'" bark topic --list
  fails 2 "'--from -1h'" bark replay t --since 1h
  fails 2 'write -15m' bark replay t --from 15m
  fails 2 '--to @MS' bark consume t -o e@1000
  fails 2 "'--to beginning'" bark group reset g t --to-earliest
  fails 2 'moves at once' bark group reset g t --to 0 --execute
  fails 2 'leave it out' bark topic config t -c retention.ms=7d
  fails 1 'sh -c' bark consume t -- 'cat | wc -l'
}
