load helpers

read_from_socket() { python3 "$BATS_TEST_DIRNAME/read_from_socket.py" "$1" bark consume t -g g; }
committed() { bark group describe g --json | jq .committed; }

@test "a reader that takes one record from a Unix socket has one committed" {
  seq 10000 | bark produce t
  prints '' read_from_socket 0
  prints 0 committed
  prints 1 read_from_socket 1
  prints 1 committed
}

@test "a reader that leaves a Unix socket in mid-write has nothing unread committed" {
  seq 200000 | bark produce t
  read_from_socket 5000 | cmp - <(seq 5000)
  (($(committed) > 0 && $(committed) <= 5000))
}

@test "all that was read from a Unix socket is committed" {
  seq 10000 | bark produce t
  read_from_socket 10000 | cmp - <(seq 10000)
  prints 10000 committed
}
