#!/usr/bin/env bats
# Whoever writes to a log, and under whatever umask, its files keep their owner, group, mode and ACL.

load helpers
load faults

as_user() { setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; }

# The distinct owners, groups and modes under $SHARED, for the entries that the tests of find pick.
permissions_of() { find "$SHARED/log" "$SHARED/cold" "$@" -printf '%U:%G:%m\n' | sort -u; }

# make_topics COMMAND...: COMMAND stands for bark.
make_topics() {
  "$@" topic create t -c segment.bytes=1k
  "$@" topic create old -c segment.bytes=1k
  seq -f 'k:%g' 200 | "$@" produce t -K: --batch-size 300
  seq 200 | "$@" produce old --batch-size 300
}

# write_in_every_way COMMAND...
write_in_every_way() {
  seq -f 'k:%g' 200 | "$@" produce t -K: --batch-size 300
  "$@" compact t --erase -k k --yes
  seq -f 'k:%g' 200 | "$@" produce t -K: --batch-size 300
  local segments=("$BARK_DIR"/t-0/*.log)
  echo torn >>"${segments[-1]}"
  "$@" produce t -k j -v 1
  flip_bit "${segments[-2]}" 70
  rm "$BARK_DIR/t-0/bark/append.lock"
  "$@" repair t
  "$@" compact t
  "$@" topic alter t -p 2
  echo true | "$@" topic schema t -
  "$@" consume t -g readers
  "$@" pipe old t -g pipers -- cat
  "$@" topic config old archive.dir="$SHARED/cold"
  "$@" cleanup
  "$@" topic trim old --before 50 --yes
  [[ -n $(find "$SHARED/cold" -name '*.log') ]]
}

# goes_on COMMAND...: this user can still write to all that write_in_every_way touched.
goes_on() {
  seq 200 | "$@" produce t --batch-size 300
  seq 200 | "$@" produce old --batch-size 300
  "$@" consume t -g readers
  "$@" consume t -g others
  "$@" pipe old t -g pipers -- cat
  "$@" topic config t retention.ms=7d
  "$@" cleanup
  "$@" inspect --verify
}

@test "what root writes in another user's log is that user's" {
  open_to_others
  umask 027
  install -d -m 750 -o 60001 -g 60001 "$BARK_DIR"
  make_topics bark_as 60001 60001
  umask 077
  write_in_every_way bark
  prints 60001:60001:750 permissions_of -type d
  prints 60001:60001:600 permissions_of -name '*lock'
  prints 60001:60001:640 permissions_of -type f ! -name '*lock'
  bark produce made-by-root -v 1
  bark_as 60001 60001 produce made-by-root -v 2
  goes_on bark_as 60001 60001
}

@test "a member under umask 022 keeps a log open to its group, with or without setgid" {
  open_to_others
  chmod 1777 "$SHARED"
  for mode in 2770 770; do
    rm -rf "$BARK_DIR" "$SHARED/cold"
    make_topics bark
    chown -R 60001:60000 "$BARK_DIR"
    chmod -R g=u,o= "$BARK_DIR"
    find "$BARK_DIR" -type d -exec chmod "$mode" {} +
    umask 022
    write_in_every_way bark_as 60001 60000
    prints "60001:60000:$mode" permissions_of -type d
    prints 60001:60000:660 permissions_of -type f
    goes_on bark_as 60002 60000
  done
}

@test "a segment keeps a mode that is narrower than its folder's" {
  umask 022
  make_topics bark
  chmod 600 "$BARK_DIR"/t-0/*.log "$BARK_DIR/.bark/topics/t/topic.json"
  seq -f 'k:%g' 200 | bark produce t -K: --batch-size 300
  bark compact t
  bark topic alter t -p 2
  prints '' find "$BARK_DIR"/t-?/*.log "$BARK_DIR/.bark/topics/t/topic.json" ! -perm 600
}

@test "a new topic follows the umask" {
  umask 022
  bark topic create open
  umask 077
  bark produce secret -v 1
  prints '' find "$BARK_DIR/secret-0" "$BARK_DIR/.bark/topics/secret" -perm /077
}

@test "a user whom an ACL lets write does not lock out the owner" {
  needs setfacl
  open_to_others
  install -d -m 700 -o 60001 -g 60001 "$BARK_DIR"
  umask 077
  make_topics bark_as 60001 60001
  setfacl -R -m u:60002:rwX,u:60003:rX "$BARK_DIR" || cannot_run 'it needs ACLs'
  for user in 60002 60001 60002; do
    seq -f 'k:%g' 200 | bark_as "$user" "$user" produce t -K: --batch-size 300
    bark_as "$user" "$user" compact t
    bark_as "$user" "$user" consume t -g g
  done
  prints 200 bark_as 60003 60003 replay t
  fails 1 'Permission denied' bark_as 60004 60002 replay t
}

@test "a default ACL that lets a user read does not let that user open any lock file" {
  needs setfacl
  open_to_others
  install -d -m 750 "$BARK_DIR"
  setfacl -m u:60001:rx,d:u:60001:rx,u:60002:rwx,d:u:60002:rwx "$BARK_DIR" || cannot_run 'it needs ACLs'
  seq 3 | bark produce t
  bark topic alter t -p 2
  background bark consume t -g g -f >seen
  eventually has_lines 3 seen
  mapfile -t locks < <(find "$BARK_DIR" -name '*lock' -o -path '*/members/*')
  ((${#locks[@]} >= 6))
  for lock in "${locks[@]}"; do
    run ! as_user 60001 cat "$lock"
    as_user 60002 cat "$lock" >/dev/null
  done
  prints '1 2 3' bark_as 60001 60001 replay t
  bark_as 60002 60002 produce t -v 4
}

@test "repair closes lock files that were opened to readers" {
  bark topic create t
  bark produce t -v 1
  bark consume t -g readers
  bark produce other -v 1
  bark consume other -g others
  local locks=("$BARK_DIR"/{t-0/bark/*.lock,.bark/topics.lock,.bark/groups/readers/*/lock})
  chmod 664 "${locks[@]}"
  bark repair t --dry-run
  prints '664 664 664 664' stat -c %a "${locks[@]}"
  bark repair t
  prints '660 660 660 660' stat -c %a "${locks[@]}"
}

@test "root locks nobody out if it is killed before it has given a file away" {
  can_trace
  open_to_others
  install -d -o 60001 -g 60001 "$BARK_DIR"
  make_topics bark_as 60001 60001
  for ((n = 1; ; n++)); do
    run inject "fchown:signal=KILL:when=$n" bark compact t
    [[ $status != 0 ]] || break
    seq -f 'k:%g' 200 | bark_as 60001 60001 produce t -K: --batch-size 300
    bark_as 60001 60001 compact t
    bark_as 60001 60001 cleanup
    seq -f 'k:%g' 3 | bark_as 60001 60001 produce t -K:
  done
  ((n > 4))
  bark inspect --verify
}

@test "root gives away no file that a link in the log points to" {
  open_to_others
  install -d -o 60001 -g 60001 "$BARK_DIR"
  bark_as 60001 60001 topic create t
  echo mine >"$SHARED/private"
  ln -sf "$SHARED/private" "$BARK_DIR/.bark/topics/t/topic.json.new"
  bark topic config t retention.ms=7d
  prints 0 stat -c %u "$SHARED/private"
  prints mine cat "$SHARED/private"
}
