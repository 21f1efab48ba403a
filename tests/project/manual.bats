#!/usr/bin/env bats
# If the first test fails, run `build/bark __manual man`, and fill in any page that it starts.

load ../cli/helpers

@test "every command has a page, and no page is behind the command table" {
  cp -r "$REPOSITORY/man" man
  bark __manual man
  diff -ru "$REPOSITORY/man" man
}

@test "every page is of a command, has its generated parts, and was finished by its author" {
  for page in "$REPOSITORY"/man/bark-*.1; do
    name=$(basename "$page" .1)
    read -ra words <<<"${name//-/ }"
    contains "$("${words[@]}" --help)" "man $name"
    for wanted in 'begin generated head' 'begin generated options' '.SH EXIT STATUS' '.SH EXAMPLES'; do
      grep -qF "$wanted" "$page" || complain "$page lacks: $wanted"
    done
  done
  run -1 grep -rl 'WRITE ME' "$REPOSITORY/man"
}

@test "a stale part is rewritten, a missing page is started, and the author's text is kept" {
  cp -r "$REPOSITORY/man" man
  sed -i '/^bark-help /s/$/ stale/; $a The author.' man/bark-help.1
  bark __manual man
  prints 'The author.' tail -n 1 man/bark-help.1
  lacks "$(<man/bark-help.1)" stale
  rm man/bark-help.1
  bark __manual man
  contains "$(<man/bark-help.1)" '.B bark help'
}

@test "mandoc finds no fault in any page" {
  needs mandoc
  # These two findings are about this machine's clock and its installed pages, not about ours.
  mandoc -T lint "$REPOSITORY"/man/*.[15] >findings || true
  prints '' sed '/date in the future/d; /referenced manual not found/d' findings
}
