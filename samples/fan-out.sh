#!/usr/bin/env bash
# Fan-out: one stream of orders, read in full by each of five groups, each at its own pace.
#
#   fan-out.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# The shop writes each order once, and need not know who reads it.
place() {
  printf '{"id":%d,"dish":"%s","delivery":%s,"price":%d}\n' "$@" |
    bark produce orders --key-field id
}

# A group is only a name, under which Bark remembers how far it has read. Each command reads its
# group's new records and exits; with -f it would keep running as a service.
serve() {
  bark consume orders -g restaurant --format 'restaurant: cook order %k\n'
  bark consume orders -g driver --where 'delivery == true' --format 'driver: fetch order %k\n'
  bark consume orders -g payment --format 'payment: charge order %k\n'
  bark consume orders -g notification --format 'notification: confirm order %k\n'
}

bark topic create orders
echo "# Two orders come in."
place 1 ramen true 14 2 salad false 9
serve

echo "# One more order comes in. Each group resumes where it stopped."
place 3 pizza true 12
serve

echo "# Analytics joins late. Reading removed nothing, so it gets the whole history."
bark consume orders -g analytics |
  awk -F '"price":' '{ sum += $2 } END { print "analytics:", NR, "orders worth", sum }'
