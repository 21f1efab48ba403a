#!/usr/bin/env bats
# Deleting a topic from a full disk, or one whose partitions are on other disks.

load helpers
load faults

delete_from_full_disk() {
  mount -t tmpfs -o size=1m small "$HOME"
  export BARK_DIR=$HOME/log
  fill() { cat /dev/zero >>"$HOME/ballast" 2>/dev/null || true; }
  for topic in a b c; do seq 20000 | bark produce "$topic" --partitions 2; done
  bark consume a -g g >/dev/null
  fill
  bark topic config c retention.bytes=0
  bark cleanup c
  prints 0 bark replay c --count
  fill
  bark topic delete a --yes
  rm "$BARK_DIR/.bark/topics/b/topic.json.new"
  fill
  bark topic delete b --yes
  prints c bark topic list
  seq 10000 | bark produce b
}

@test "on a full disk, retention can be lowered and a topic can be deleted" {
  in_mount_namespace delete_from_full_disk
}

# move_away PARTITION TARGET, with TARGET relative to the log directory.
move_away() {
  mv "$BARK_DIR/t-$1" "$BARK_DIR/$2"
  ln -s "$2" "$BARK_DIR/t-$1"
}

@test "a partition that is a symbolic link is removed, but not the other files beside it" {
  seq 10 | bark produce t --partitions 3
  move_away 0 ../work/zero
  move_away 1 ../work/one
  touch one/notes
  fails 0 'work/one stays' bark topic delete t --yes
  prints './one ./one/notes' find . -mindepth 1
  prints .bark ls -A "$BARK_DIR"
}

@test "a link to a disk that is not mounted is named, and nothing is deleted" {
  seq 10 | bark produce t --partitions 2
  move_away 1 ../work/one
  mv one unmounted
  fails 1 't-1 is a symbolic link to' bark topic delete t --yes
  mv unmounted one
  prints 10 bark replay t --count
}
