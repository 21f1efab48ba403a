#!/usr/bin/env bats

load ../cli/helpers

# Prints each #include under $1/lib that is not of its own layer or one before it.
includes_out_of_order() {
  local layers folder allowed=
  read -ra layers < <(tr '\n' ' ' <"$1/lib/CMakeLists.txt" | sed 's/.*set(layers \([^)]*\)).*/\1\n/')
  for folder in "$1"/lib/*/; do
    [[ " ${layers[*]} " == *" $(basename "$folder") "* ]] || echo "$folder is not a layer"
  done
  for folder in "${layers[@]}"; do
    allowed+=${allowed:+|}$folder
    grep -rsn '^ *# *include *"' "$1/lib/$folder" | grep -vE "\"($allowed)/[a-z0-9_]+\.[a-z]+\"" || true
  done
}

# Prints the files that include a header.
users_of() { (cd "$REPOSITORY" && grep -rlE "^#include <$1" lib cmd | sort); }

@test "each layer includes only itself and the layers before it" {
  prints '' includes_out_of_order "$REPOSITORY"
}

@test "the check notices an include from a later layer, and a folder that is no layer" {
  mkdir -p lib/low lib/high lib/stray
  printf 'set(layers low\n  high)\n' >lib/CMakeLists.txt
  echo '#include "high/b.hpp"' >lib/low/a.hpp
  echo '#include "low/a.hpp"' >lib/high/b.hpp
  prints './lib/stray/ is not a layer ./lib/low/a.hpp:1:#include "high/b.hpp"' includes_out_of_order .
}

@test "the command-line framework includes no command's header" {
  run -1 grep -rnE '^#include "([^/]*"|\.\.)' "$REPOSITORY/cmd/cli"
}

@test "one file includes CLI11" {
  prints cmd/cli/option_values.cpp users_of CLI/
}

@test "nothing includes iostream, which would slow every start, or std::regex, which can crash" {
  prints '' users_of '(iostream|regex)>'
}
