#!/usr/bin/env bats
# If the first test fails, run `build/bark __manual man`, and fill in any page that it starts.

load ../cli/helpers

@test "every command has a page, and every page matches the command table" {
  cp -r "$REPOSITORY/man" man
  bark __manual man
  diff -ru "$REPOSITORY/man" man
}

@test "every command page has its generated parts and its hand-written sections" {
  for page in "$REPOSITORY"/man/bark-*.1; do
    name=$(basename "$page" .1)
    read -ra words <<<"${name//-/ }"
    contains "$("${words[@]}" --help)" "man $name"
    for wanted in 'begin generated '{head,options} '.SH '{'EXIT STATUS',EXAMPLES}; do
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

@test "mandoc finds no problem in any page" {
  needs mandoc
  # mandoc exits with 1 to 4 for findings, and with more if it fails or crashes.
  run mandoc -T lint "$REPOSITORY"/man/*.[157]
  ((status <= 4)) || complain "mandoc ended with status $status" "$output"
  ((status == 0)) || [[ -n $output ]] || complain "mandoc ended with status $status and no findings"
  # These two findings depend on the system's clock and installed pages, not on our pages.
  prints '' sed '/date in the future/d; /referenced manual not found/d' <<<"$output"
}

@test "every relative link in the documents leads to a file, and to its heading" {
  for page in "$REPOSITORY"/{README.md,docs/*.md,samples/*.md}; do
    while IFS='#' read -r file heading; do
      target=${page%/*}/${file:-${page##*/}}
      [[ -e $target ]] || complain "$page links to the missing $file"
      [[ -z $heading ]] || grep -qix "#* ${heading//-/.}" "$target" ||
        complain "$page links to the missing $file#$heading"
    done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
  done
}

@test "the README's speed table is made of rows of performance.md" {
  sed -n '/<!-- begin peers/,/<!-- end/p' "$REPOSITORY/README.md" | grep '^|' >rows
  prints "$(<rows)" grep -Fx -m "$(wc -l <rows)" -f rows "$REPOSITORY/docs/performance.md"
}
