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
)

setup() {
  common_setup
  mkdir folder
  touch folio.txt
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
