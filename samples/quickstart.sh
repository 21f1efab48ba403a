#!/usr/bin/env bash
# A first look at Bark, on a real file of this machine and in a scratch directory.
#
#   samples/quickstart.sh [FILE]
#
# In a checkout it first installs the Debian packages that are missing, and builds Bark. Elsewhere
# it uses the bark on PATH. Set $BARK to use another build.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/..")
if [[ -z ${BARK:-} && -f $checkout/cmake/packages.sh ]]; then
  # shellcheck source=cmake/packages.sh
  source "$checkout/cmake/packages.sh"
  ensure_packages "${build_packages[@]}"
  if [[ ! -f $checkout/build/build.ninja && ! -f $checkout/build/Makefile ]]; then
    cmake -S "$checkout" --preset release -DBUILD_TESTING=OFF --log-level=WARNING >&2
  fi
  cmake --build "$checkout/build" --target bark --parallel "$(nproc)" >&2
  BARK=$checkout/build/bark
fi
[[ -z ${BARK:-} ]] || PATH=$(realpath "$(dirname "$BARK")"):$PATH

file=${1:-}
for candidate in /var/log/dpkg.log /etc/services /etc/passwd; do
  [[ -n $file || ! -r $candidate || ! -s $candidate ]] || file=$candidate
done
printf -v quoted %q "$(realpath -e "$file")"

scratch=$(mktemp -d)
follower=
trap '[[ -z $follower ]] || kill "$follower"; rm -rf "$scratch"' EXIT
cd "$scratch"
export BARK_DIR=$scratch/log

explain() { printf '\n# %s\n' "$1"; }
show() {
  printf '$ %s\n' "$1"
  eval "$1"
}

explain "Each line becomes a record. The segments are tiny here, so that there are several."
show "bark topic create history -c segment.bytes=64k"
show "cat $quoted | bark produce history --batch-size 16k"
show "bark tail history -n 3"
lines=$(bark replay history --count)

explain "A follower sees each record as a second producer writes it."
show "bark tail -f history --from $lines >seen &"
follower=$!
show "printf 'hello from a second producer\\nand goodbye\\n' | bark produce history"
until grep -qs goodbye seen; do
  kill -0 "$follower"
  sleep 0.05
done
show "cat seen"

explain "Reading removes nothing. Any range can be replayed, byte for byte."
show "bark replay history --from $((lines / 2)) -n 3"
show "bark replay history --to $lines | sha256sum"
show "sha256sum <$quoted"

explain "On disk these are Kafka's own segment files."
show "bark inspect history"
show "bark inspect history --segments | sed -n 1,6p"
