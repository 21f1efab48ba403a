#!/usr/bin/env bats
# Logs on FUSE, behind an attribute cache, and where stat(2) and /proc/locks name different devices.

load helpers
load faults

teardown() {
  common_teardown
  [[ -z ${mounted:-} ]] || umount --lazy "$mounted"
}

# Mounts the log directory on ./fuse too, with sizes cached for an hour.
mount_with_fuse() {
  needs bindfs
  mkdir -p "$BARK_DIR" fuse
  ((EUID == 0)) || cannot_run 'it needs root'
  bindfs -o attr_timeout=3600,entry_timeout=3600 "$BARK_DIR" fuse 3>&- ||
    cannot_run 'it needs permission to mount'
  mounted=$PWD/fuse
}

@test "on FUSE, creating a topic warns once that only one mount may write, and appending does not" {
  mount_with_fuse
  fails 0 'only one mount may write' bark -d fuse topic create a
  fails 0 'is on FUSE' bark -d fuse produce b -v 1
  run bark -d fuse produce b -v 2
  [[ $status == 0 && -z $output ]]
  run bark mirror '*' --to fuse/copy
  prints 1 grep -c 'only one mount' <<<"$output"
}

@test "inspect warns on FUSE, and not on a local disk" {
  bark topic create a
  mount_with_fuse
  fails 0 'only one mount may write' bark -d fuse inspect
  fails 0 'only one mount may write' bark -d fuse inspect a --verify
  run --separate-stderr bark inspect
  [[ -z $stderr ]]
}

@test "a log that grows behind a mount's cache of sizes is read whole, and is not called damaged" {
  bark topic create t -c segment.bytes=2k
  mount_with_fuse
  for ((last = 50; last <= 600; last += 50)); do
    stat fuse/t-0/*.log >/dev/null # fills the cache
    seq $((last - 49)) "$last" | bark produce t
    ((last % 100)) || bark -d fuse inspect t --verify
    prints "$(seq "$last")" bark -d fuse replay t
  done
}

@test "a follower behind that cache reads on, across rolls" {
  bark topic create t -c segment.bytes=2k
  mount_with_fuse
  background bark -d fuse consume t -f >seen
  for last in 300 600; do
    seq $((last - 299)) "$last" | bark produce t --batch-size 200
    eventually has_lines "$last" seen
  done
  prints "$(seq 600)" cat seen
}

# An overlay of two filesystems gives each layer a device of its own, as btrfs does for subvolumes.
time_out_on_an_overlay() {
  mkdir lower layers merged
  mount -t tmpfs lower lower
  mount -t tmpfs layers layers
  mkdir layers/upper layers/work
  mount -t overlay -o lowerdir=lower,upperdir=layers/upper,workdir=layers/work,xino=off both merged ||
    return 0
  bark -d merged topic create t
  flock merged/t-0/bark/append.lock bark -d merged produce t -v 1 --lock-timeout 10ms 2>error || true
}

@test "a lock time-out names the holder where a file's device is not its filesystem's" {
  in_mount_namespace time_out_on_an_overlay
  [[ -e error ]] || cannot_run 'it needs overlayfs'
  contains "$(<error)" '(flock) holds it'
}
