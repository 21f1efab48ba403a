# For the tests of the journal. Load it after helpers.

journal_files() { find "$BARK_DIR/.bark/journal" -type f -name '[0-9]*' -printf '%P\n'; }
has_entry() { compgen -G "$BARK_DIR/.bark/journal/*.$1"; }

# hold_lock PARTITION-FOLDER: blocks its writers until release_lock.
hold_lock() {
  rm -f held
  background flock "$BARK_DIR/$1/bark/append.lock" sh -c 'touch held; sleep 60'
  # shellcheck disable=SC2154  # background sets $pid
  holder=$pid
  held_lock=$BARK_DIR/$1/bark/append.lock
  eventually test -e held
}

release_lock() {
  kill -KILL -- "-$holder"
  eventually flock -n "$held_lock" true
}

# append_batches TOPIC BATCH...: see append_batches.py.
append_batches() {
  local segments=("$BARK_DIR/$1"-0/*.log)
  /usr/bin/python3 "$REPOSITORY/tests/cli/append_batches.py" "${segments[-1]}" "${@:2}"
}

# Leaves a committed transaction unfinished. Partition 0 of t has its records a:1 and b:2, with no
# marker, and partition 1 still lacks c:3.
leave_transaction_unfinished() {
  bark topic create t -p 2 --if-not-exists
  hold_lock t-1
  printf '{"partition":%s,"key":"%s","payload":"%s"}\n' 0 a 1 0 b 2 1 c 3 >envelopes
  fails 1 'the input is committed' bark produce t envelopes -J --keep-partition --atomic \
    --lock-timeout 50ms "$@"
  release_lock
}
