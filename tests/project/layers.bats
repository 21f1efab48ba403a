#!/usr/bin/env bats
# The rules of docs/architecture.md that a search of the source can check.

load ../cli/helpers

# Prints each #include under $1/lib that names a later layer, and each folder that is no layer.
includes_out_of_order() {
  local layers folder allowed=
  read -ra layers < <(tr '\n' ' ' <"$1/lib/CMakeLists.txt" | sed 's/.*set(layers \([^)]*\)).*/\1\n/')
  for folder in $(find "$1/lib" -name '*.[ch]pp' -printf '%P\n' | xargs dirname | sort -u); do
    [[ " ${layers[*]} " == *" $folder "* ]] || echo "$folder is not a layer"
  done
  for folder in "${layers[@]}"; do
    allowed+=${allowed:+|}$folder
    grep -sHn '^ *# *include *"' "$1/lib/$folder"/*.[ch]pp |
      grep -vE "\"($allowed)/[a-z0-9_]+\.[a-z]+\"" || true
  done
}

# matching REGEX FOLDER...: prints the repository's files there that have a matching line.
matching() { (cd "$REPOSITORY" && grep -rlP "$@" | sort); }

# Prints the folders under $@ that have more than 20 sources.
crowded_folders() { find "$@" -name '*.cpp' -printf '%h\n' | sort | uniq -c | awk '$1 > 20 { print $2 }'; }

@test "each layer includes only itself and the layers before it" {
  prints '' includes_out_of_order "$REPOSITORY"
}

@test "the check notices an include from a later layer, and a folder that is no layer" {
  mkdir -p lib/low lib/jobs/high lib/stray
  printf 'set(layers low\n  jobs/high)\n' >lib/CMakeLists.txt
  echo '#include "jobs/high/b.hpp"' >lib/low/a.hpp
  echo '#include "low/a.hpp"' | tee lib/stray/c.hpp >lib/jobs/high/b.hpp
  prints 'stray is not a layer ./lib/low/a.hpp:1:#include "jobs/high/b.hpp"' includes_out_of_order .
}

@test "only the jobs include process/" {
  run -0 matching '^#include "process/' lib
  run -1 grep -vE '^lib/(process|jobs)/' <<<"$output"
}

@test "outside process/, the library handles no signal and asks the context for the time" {
  run -0 matching '\b(sigaction|std::signal|stop_requested|stop_signal)\(' lib
  run -1 grep -v '^lib/process/' <<<"$output"
  run -0 matching '\bwall_time\(' lib
  run -1 grep -v '^lib/base/' <<<"$output"
}

@test "no string in the library names an option or a command" {
  local words=$'^\\s*(?!\\s|//)[^"]*".*((?<![\\w-])--[a-z]|\'bark )'
  prints '' matching "$words" lib
  prints cmd/cli/hints.cpp matching "$words" cmd/cli/hints.cpp
}

@test "no folder has more than 20 sources" {
  prints '' crowded_folders "$REPOSITORY"/{lib,cmd}
  mkdir full && touch full/{1..21}.cpp
  prints full crowded_folders full
}

@test "the command-line framework includes no command's header" {
  run -1 grep -rnE '^#include "([^/]*"|\.\.|(group|inspect|options)/)' "$REPOSITORY/cmd/cli"
}

@test "one file includes CLI11" {
  run -0 matching '^#include <CLI/' lib cmd
  [[ ${#lines[@]} == 1 && $output == cmd/cli/* ]]
}

@test "nothing includes iostream, which would slow every start, or std::regex, which can crash" {
  prints '' matching '^#include <(iostream|regex)>' lib cmd
}

@test "a test that cannot run goes through cannot_run, and so fails in CI" {
  prints tests/cli/helpers.bash matching "(^\s*|\|\| |&& )skip ['\"]" tests/{cli,kafka,project}
}

# Prints each name that two types share in the headers under $@.
repeated_types() {
  grep -rhoP --include='*.hpp' '^(struct|class|enum class) \K\w+(?=( final)?( :.*)? \{)' "$@" |
    sort | uniq -d
}

# The linker would silently use one type's inline functions for both.
@test "no two types have the same name" {
  prints '' repeated_types "$REPOSITORY"/{lib,cmd,tests/support}
  echo 'struct Twice {' | tee a.hpp >b.hpp
  prints Twice repeated_types .
}
