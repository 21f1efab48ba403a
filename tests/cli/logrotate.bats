# produce --follow beside the real logrotate, with kills.
load helpers
load follow_files

setup() {
  common_setup
  PATH=$PATH:/usr/sbin
  needs logrotate
  seed=${BARK_TEST_SEED:-$RANDOM}
  echo "BARK_TEST_SEED=$seed"
  RANDOM=$seed
  written=0
  rotations=0
  : >app.log
}

write() {
  seq $((written + 1)) $((written + $1)) >>app.log
  written=$((written + $1))
}

# rotate DIRECTIVE...: dateext gets a new day each time. The pauses give each file a time of its own.
rotate() {
  rotations=$((rotations + 1))
  printf '%s\n' "$PWD/app.log {" 'rotate 50' "dateformat -$((20260100 + rotations))" "$@" '}' >conf
  sleep 0.01
  logrotate --force --state state conf
  sleep 0.01
}

has_all() { bark replay t | cmp - <(seq "$written"); }

# Each step writes, and then rotates, or kills or starts the follower.
survives() {
  local is_running=
  catch_up
  for _ in $(seq 30); do
    write $((RANDOM % 3 == 0 ? RANDOM : RANDOM % 3))
    sleep "0.00$((RANDOM % 10))"
    if ((RANDOM % 2 == 0)); then
      rotate "$@"
    elif [[ -n $is_running ]]; then
      kill -KILL "$pid"
      ends_with 137 "$pid"
      is_running=
    else
      follow
      is_running=1
    fi
  done
  write 1
  [[ -n $is_running ]] || catch_up
  eventually has_all
  bark inspect --verify
}

@test "create" { survives create; }
@test "create and compress" { survives create compress; }
@test "delaycompress" { survives create compress delaycompress; }
@test "dateext" { survives create dateext compress delaycompress; }
@test "copytruncate" { survives copytruncate; }
@test "copytruncate and compress" { survives copytruncate compress; }
@test "a kept extension" { survives create 'extension .log' compress delaycompress; }

@test "rotations past the kept files are a gap" {
  write 3
  catch_up
  for _ in 1 2 3; do
    write 1
    rotate create 'rotate 2'
  done
  fails 3 'out of reach' catch_up
  fails 0 'out of reach' catch_up --skip-missing
  holds 1 2 3 5 6
}
