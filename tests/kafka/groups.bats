#!/usr/bin/env bats

load helpers

@test "a group on a cluster resumes after the last record that it was given" {
  seq 6 | bark produce "$t" "${b[@]}"
  prints '1 2' bark consume "$t" -g "$t" -n 2 "${b[@]}"
  prints '3 4' bark consume "$t" -g "$t" -n 2 --no-commit "${b[@]}"
  fails 1 'No space' bash -c '"$@" >/dev/full' - bark consume "$t" -g "$t" "${b[@]}"
  fails 1 false bark consume "$t" -g "$t" "${b[@]}" -- false
  prints 3 bark consume "$t" -g "$t" -n 1 "${b[@]}" -- cat
  prints 4 kcat -G "$t" -c 1 -q "${b[@]}" "$t"
  prints '5 6' bark consume "$t" -g "$t" "${b[@]}"
  prints '' bark consume "$t" -g "$t" "${b[@]}"
}

@test "--from applies only where a cluster's group has no offset, and is committed on joining" {
  seq 4 | bark produce "$t" --partitions 2 "${b[@]}"
  prints '' bark consume "$t" -g "$t" --from end "${b[@]}"
  bark produce "$t" -v new "${b[@]}"
  prints new bark consume "$t" -g "$t" --from beginning "${b[@]}"
  fails 2 --partition bark consume "$t" -g "$t" -p 0 "${b[@]}"
}

@test "members share a cluster's partitions, and one that leaves hands over with no repeat" {
  bark produce "$t" --partitions 4 -v 0 "${b[@]}"
  background bark consume "$t" -g "$t" -f "${b[@]}" >first
  first=$pid
  eventually has_lines 1 first
  background bark consume "$t" -g "$t" -f "${b[@]}" >second
  sent=0
  send_four() {
    seq $((sent + 1)) $((sent + 4)) | bark produce "$t" "${b[@]}"
    sent=$((sent + 4))
  }
  second_gets_some() { send_four && has_lines 1 second; }
  eventually second_gets_some
  kill "$first"
  ends_with 143 "$first"
  send_four
  eventually prints "$(seq 0 "$sent")" sort -n first second
}

@test "members with no -f all end, once the group has read all that was there" {
  seq 2000 | bark produce "$t" --partitions 6 "${b[@]}"
  members=()
  for member in 1 2 3; do
    background bark consume "$t" -g "$t" --chunk 20 "${b[@]}" -- cat >"out$member"
    members+=("$pid")
  done
  for pid in "${members[@]}"; do ends_with 0 "$pid"; done
  sort -n out1 out2 out3 | diff - <(seq 2000)
}
