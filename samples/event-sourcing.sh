#!/usr/bin/env bash
# Event sourcing: the log records what happened to accounts, and balances are rebuilt from it.
#
#   event-sourcing.sh [FOLDER]    works in an empty FOLDER, or in a scratch folder
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "${1:-$scratch}"
[[ -z $(ls -A) ]] || { echo "$PWD is not empty." >&2 && exit 2; }
export BARK_DIR=$PWD/log

# The key is the account, and the value is what happened to it.
bark topic create accounts
bark produce accounts -k ann --timestamp '6d ago' -v 'deposit 100'
bark produce accounts -k bob --timestamp '5d ago' -v 'deposit 50' -v 'withdraw 10'

# An optimistic append: read the account, decide, and append only if nobody has written to that key
# since. Status 7 means that the key has a newer record, so read and decide again.
withdraw() {
  local account=$1 amount=$2 state seen balance status=7
  while ((status == 7)); do
    state=$(bark replay accounts -k "$account" --format '%o %s\n' | awk '
      { seen = $1; balance += $2 == "deposit" ? $3 : -$3 }
      END { print NR ? seen : "none", balance + 0 }')
    read -r seen balance <<<"$state"
    if ((balance < amount)); then
      echo "refused: $account has only $balance"
      return 0
    fi
    status=0
    bark produce accounts -k "$account" -v "withdraw $amount" --expect-key-offset "$seen" ||
      status=$?
  done
  ((status == 0)) && echo "paid: $amount to $account"
}

# The projection keeps one entry for each offset of the topic's only partition, so a repeated event
# replaces its entry.
cat >project <<'END'
#!/bin/sh
read -r kind amount
if [ "$kind" = withdraw ] && [ ! -e bug ]; then amount=-$amount; fi
echo "$BARK_KEY $amount" >"entries/$BARK_OFFSET"
END
chmod +x project
mkdir entries
update_balances() {
  bark consume accounts -g balances --each -- ./project
  awk -v title="$1" '{ sum[$1] += $2 } END { print title ": ann", sum["ann"], "bob", sum["bob"] }' \
    entries/*
}
update_balances "at first"

# Two days ago a release began to add withdrawals, instead of subtracting them.
touch bug
bark produce accounts -k bob --timestamp '2d ago' -v 'withdraw 15'

# Two tellers race for Ann's 100. However they interleave, only one pays.
withdraw ann 70 &
withdraw ann 70
wait $!
update_balances "with the bug"

# The events are correct. Fix the code, rewind the group, and let it catch up.
rm bug
bark group reset balances accounts --to '3d ago'
update_balances "rebuilt"
