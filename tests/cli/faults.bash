# For the tests that make real processes fail. Load it after helpers.

# Sets $SHARED to a folder that other users can reach, with the log and a copy of the program in it.
open_to_others() {
  setpriv --reuid 60001 --regid 60001 --clear-groups true 2>/dev/null || cannot_run 'it needs root'
  SHARED=$(mktemp -d /tmp/bark-shared.XXXXXX)
  chmod 755 "$SHARED"
  cp "$BARK" "$SHARED/bark"
  export BARK_DIR=$SHARED/log
}

teardown() {
  common_teardown
  [[ -z ${SHARED:-} ]] || rm -rf "$SHARED"
}

# bark_as USER GROUP ARGUMENT...
bark_as() { setpriv --reuid "$1" --regid "$1" --groups "$2" "$SHARED/bark" "${@:3}"; }

# in_mount_namespace FUNCTION: runs it as root of a namespace, where it may mount a tmpfs.
in_mount_namespace() {
  unshare -Urm mount -t tmpfs probe "$HOME" 2>/dev/null || cannot_run 'it needs permission to mount'
  unshare -Urm bash -ec "$(declare -f "$1" complain contains prints); $1"
}

can_trace() {
  needs strace
  skip_if_sanitized
  strace -o /dev/null true 2>/dev/null || cannot_run 'it needs permission to trace'
}

# inject CALL:WHAT:when=N COMMAND...: leaves strace's account of that call in the file `trace`.
inject() { strace -f -qq -o trace -e trace="${1%%:*}" -e inject="$1" "${@:2}"; }

# produce_noted NAME COUNT [WRAPPER...]: produces to t in several batches, and notes in NAME.history
# what was sent and acknowledged. Its status is the producer's.
produce_noted() {
  local name=$1 count=$2 ended=0
  seq -f "$name:%0200g" "$count" >"$name.input"
  "${@:3}" bark produce t --receipts --batch-size 500 "$name.input" >"$name.receipts" || ended=$?
  {
    sed "s/^/sent $name /" "$name.input"
    paste "$name.receipts" "$name.input" | awk 'NF == 3 { print "receipt", $0 }'
  } >"$name.history"
  return "$ended"
}

history_holds() {
  local checker=${BARK%/*}/tests/check_history
  needs "$checker"
  bark replay t --format 'log %p %o %s\n' >log
  cat ./*.history log | "$checker"
  bark inspect t --verify
}

# flip_bit FILE BYTE
flip_bit() {
  local old
  old=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\x$(printf %02x $((old ^ 4)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

segment() { printf '%s/t-0/%020d.log' "$BARK_DIR" "$1"; }
has_lines() { (($(wc -l <"$2") >= $1)); }
is_stopped() { [[ $(ps -o state= -p "$1") == [Tt] ]]; }
