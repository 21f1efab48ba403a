#!/usr/bin/env bats

load helpers

# What is typed before a tab, and the line after it, in which X marks the cursor.
cases=(
  'bark hel' 'bark help X'
  'bark help hel' 'bark help help X'
  'bark -q help --lock' 'bark -q help --lock-timeout X'
  'bark -d fol' 'bark -d folder/X'
  'bark --dir=fol' 'bark --dir=folder/X'
  'bark --nonsense hel' 'bark --nonsense help X'
  'bark __co' 'bark __coX'
  'bark produce orders -z zs' 'bark produce orders -z zstd X'
  'bark produce orders foli' 'bark produce orders folio.txt X'
  'bark topic cr' 'bark topic create X'
  'bark tail ord' 'bark tail orders X'
  'bark tail -n 5 orders pay' 'bark tail -n 5 orders payments X'
  'bark-tail --foll' 'bark-tail --follow X'
  "bark -d 'other log' replay o" 'bark -d other log replay outbox X'
  'bark replay --dir=other\ log o' 'bark replay --dir=other log outbox X'
  "bark mirror --source 'other log' o" 'bark mirror --source other log outbox X'
  'bark consume orders -- sha512s' 'bark consume orders -- sha512sum X'
  'bark replay orders --from yes' 'bark replay orders --from yesterday X'
  'bark replay orders --from=yes' 'bark replay orders --from=yesterday X'
  'bark topic create t -c segment.b' 'bark topic create t -c segment.bytes=X'
  'bark topic create t -c compression.type=z' 'bark topic create t -c compression.type=zstd X'
)

setup() {
  common_setup
  mkdir folder
  touch folio.txt
  bark topic create orders
  bark topic create payments
  bark topic create outbox -d 'other log'
}

# completes_in SHELL SCRIPT
completes_in() {
  local typed=() expected=() at
  needs "$1"
  for ((at = 0; at < ${#cases[@]}; at += 2)); do
    typed+=("${cases[at]}")
    expected+=("${cases[at + 1]}")
  done
  timeout 120 /usr/bin/python3 "$BATS_TEST_DIRNAME/complete_in_shell.py" \
    "$1" "$REPOSITORY/completions/$2" "${typed[@]}" >completed
  diff -u <(printf '%s\n' "${expected[@]}") completed
}

@test "bash completes" { completes_in bash bark.bash; }
@test "zsh completes" { completes_in zsh _bark; }
@test "fish completes" { completes_in fish bark.fish; }

@test "completing makes no directory, and an unreadable one gives no names and no errors" {
  run -0 bark __complete -- bark -d new tail ''
  [ "$output" = words ]
  [ ! -e new ]
  run -0 bark __complete -- bark -d folio.txt tail ''
  [ "$output" = words ]
}

@test "a directory may be named through a variable" {
  PLACE=$PWD prints 'words outbox' bark __complete -- bark -d "\$PLACE/other log" tail o
}
