#!/usr/bin/env bats
# The package installer, run against stand-ins for the system's tools.

load ../cli/helpers

# tool NAME SCRIPT
tool() {
  printf '#!%s\n%s\n' "$BASH" "$2" >"tools/$1"
  chmod +x "tools/$1"
}

# shellcheck disable=SC2016  # the stand-ins expand these
setup() {
  common_setup
  mkdir tools
  ln -s "$(command -v env)" tools/env
  tool id 'echo 0'
  tool dpkg-query '[[ $3 == have ]] && echo installed'
  tool apt-get 'echo "apt-get $*" >>calls'
}

ensure() (
  # shellcheck source=cmake/packages.sh
  source "$REPOSITORY/cmake/packages.sh"
  BARK_NO_INSTALL='' PATH=$PWD/tools ensure_packages "$@"
)

@test "when nothing is missing, nothing is run" {
  ensure have
  [ ! -e calls ]
}

@test "just the missing packages are named and installed" {
  run -0 ensure have lack
  contains "$output" 'missing: lack'
  contains "$(<calls)" 'install -qq --yes --no-install-recommends lack'
}

@test "a user other than root installs through sudo" {
  tool id 'echo 1000'
  tool sudo 'echo "sudo $*" >>calls'
  ensure lack
  prints 2 grep -c '^sudo .*apt-get' calls
}

@test "without root or sudo, the packages are listed and the run stops" {
  tool id 'echo 1000'
  fails 1 'missing: lack' ensure lack
  [ ! -e calls ]
}

@test "on another system, the packages are listed and the run stops" {
  rm tools/apt-get
  fails 1 'have lack' ensure have lack
}
