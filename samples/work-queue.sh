#!/usr/bin/env bash
# A small shop's pipeline, as cron would run it: price each order, and e-mail its customer. It goes
# through retries, dead letters, a second try, a bug that is fixed afterwards, and an alert on lag.
#
#   work-queue.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# A handler reads a record from stdin, and exits with 0 when it is done. It can run twice, so a
# repeat must do no harm. The case statement simulates four kinds of failure.
cat >mail <<'END'
#!/bin/sh
read -r order
[ -e fixed ] || case $order in
  *0) [ "$BARK_ATTEMPT" -gt 1 ] || exit 1 ;;              # temporary; the retry works
  13) echo "no address for $BARK_KEY" >&2 && exit 1 ;;    # a bug; every retry fails
  17) sleep 600 ;;                                        # it hangs
  24) kill -9 "$PPID" && exit 1 ;;                        # it takes its worker down
esac
touch "sent/$order"
END
cat >price <<'END'
#!/bin/sh
read -r order
echo "order $order costs $((order * $(cat rate)))"
END
chmod +x mail price
mkdir sent

# Six orders on each of the last four days. The key is the customer, whose orders stay in order.
for day in 0 1 2 3; do
  for order in $(seq $((day * 6 + 1)) $((day * 6 + 6))); do echo "customer-$((order % 5)):$order"; done |
    bark produce orders -K: --timestamp "-$((84 - day * 24))h"
done

echo '== Retry, and park what keeps failing'
until bark consume orders -g mail --each -j 4 --job-timeout 2s --retries 1 --retry-delay 200ms \
  --dead-letter mail.dead --max-failures 5 --max-deliveries 2 -- ./mail; do
  # Cron would start the next run. Any status but that of a kill needs an operator.
  (($? == 137)) || exit 1
done
echo "sent: $(find sent -type f | wc -l) of 24"

echo '== Look at what failed'
bark replay mail.dead --format 'order %s: %h\n'

echo '== Try it again'
touch fixed
bark consume mail.dead -g retry --each -- ./mail
echo "sent: $(find sent -type f | wc -l) of 24"

echo '== Fix a bug, and reprocess three days'
price_orders() { bark pipe orders prices -g pricing --each --inherit -j 4 -- ./price; }
echo 10 >rate
price_orders
echo 12 >rate # the right rate since three days ago
since=$(date -d '3 days ago' +@%s)
echo "erased: $(bark compact prices --erase --from "$since" --yes | wc -l) prices"
bark group reset pricing orders --to "$since" >/dev/null
price_orders
bark replay prices | sed -n '6,7p'

echo '== Alert on lag'
bark produce orders -k customer-0 -v 25 --timestamp -20m
price_orders
bark group describe '*' --max-lag 15m >/dev/null || echo "alert: status $?"
