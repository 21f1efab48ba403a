# produce --follow. Rotation by logrotate itself is in logrotate.bats.
# shellcheck disable=SC2154  # run sets $stderr
load helpers
load follow_files

@test "each run stores what is new, with the file's name in a header" {
  seq 2 >app.log
  catch_up
  catch_up
  echo 3 >>app.log
  prints $'0\t2' catch_up --receipts
  holds 1 2 3
  prints "bark.file=$PWD/app.log" bark replay t -n 1 --format '%h\n'
}

@test "a file that reuses an inode is read from its start" {
  echo old >app.log
  catch_up
  rm app.log
  printf 'new 1\nnew 2\n' >app.log
  fails 3 'any lines after its line 1 are out of reach; --skip-missing' catch_up
  holds old
  fails 0 'out of reach' catch_up --skip-missing
  holds old new 1 new 2
  prints '' catch_up_verbosely
}

@test "a file that moved to another disk, or was replaced by a longer copy, is not read again" {
  seq 2 >app.log
  catch_up
  follow
  for line in 3 4; do
    { cat app.log && echo "$line"; } >.longer
    mv .longer app.log
    eventually holds "$(seq "$line")"
  done
}

@test "half a line waits through restarts, and is stored once its file is rotated" {
  printf ha >app.log
  catch_up
  printf 'lf\nla' >>app.log
  catch_up
  holds half
  printf st >>app.log
  mv app.log app.log.1
  echo new >app.log
  catch_up
  holds half last new
}

@test "reading goes on inside a compressed file, and through later ones" {
  needs zstd
  seq 100000 >app.log
  catch_up
  echo a >>app.log
  gzip <app.log >app.log.3.gz
  echo b | zstd >app.log.2.zst
  echo c >app.log.1
  echo d >app.log
  catch_up
  prints 'a b c d' bark replay t --from 100000
}

@test "a damaged compressed file is a gap" {
  echo 1 >app.log
  catch_up
  mv app.log app.log.2
  seq 2 100000 | gzip | head -c 5000 >app.log.1.gz
  echo last >app.log
  fails 3 app.log.1.gz catch_up
  fails 0 'out of reach' catch_up --skip-missing
  prints last bark tail t -n 1
  bark replay t | head -n -2 >whole
  seq "$(wc -l <whole)" | cmp - whole
}

@test "after copytruncate, the rest comes from the copy, even if the file has grown again" {
  seq 2 >app.log
  catch_up
  echo 3 >>app.log
  cp app.log app.log.1
  seq 4 9 >app.log
  catch_up
  holds "$(seq 9)"
}

@test "lines that were read between the copy and the truncation are no gap" {
  seq 500 >app.log
  catch_up
  cp app.log app.log.1
  echo 501 >>app.log
  catch_up
  echo 502 >app.log
  catch_up
  holds "$(seq 502)"
}

@test "an empty copy is not taken for the file that was being read" {
  : >app.log
  catch_up
  cp app.log app.log.2
  seq 2 >>app.log
  catch_up
  cp app.log app.log.1
  echo 3 >app.log
  catch_up
  holds 1 2 3
}

@test "a copy that is not yet truncated is not read twice" {
  : >app.log
  catch_up
  seq 3 >>app.log
  cp app.log app.log.1
  catch_up
  echo 4 >app.log
  catch_up
  holds 1 2 3 4
}

@test "the NULs that a writer leaves after a truncation are skipped" {
  exec {log}>app.log
  seq 3000 >&"$log"
  catch_up
  for round in 1 2; do
    [ ! -e app.log.1 ] || mv app.log.1 app.log.2
    cp app.log app.log.1
    : >app.log
    echo "after $round" >&"$log"
    catch_up
  done
  prints 'after 1 after 2' bark replay t --from 3000
}

@test "a stack trace that a rotation splits is one record" {
  printf 'E one\n at a\n' >app.log
  catch_up --multiline '^E'
  printf 'E two\n at b\n' >>app.log
  mv app.log app.log.2
  printf ' at c' >app.log.1
  printf ' at d\nE three\n' >app.log
  catch_up --multiline '^E'
  prints 'E one  at a|E two  at b  at c  at d|E three|' bark replay t --format '%s|'
}

@test "files with the same content are told apart" {
  echo start >app.log
  catch_up
  mv app.log app.log.2
  echo start >app.log.1
  sleep 0.02
  echo start >app.log
  catch_up
  holds start start start
}

@test "a renamed file is read until its successor has data" {
  exec {log}>>app.log
  echo 1 >&"$log"
  follow
  eventually holds 1
  mv app.log app.log.1
  : >app.log
  sleep 1.2
  echo 2 >&"$log"
  eventually holds 1 2
  echo 4 >>app.log
  echo 3 >&"$log"
  eventually holds 1 2 3 4
}

@test "a running follower finishes a removed file, and finds a new one" {
  echo 1 >app.log
  follow
  eventually holds 1
  kill -STOP "$pid"
  printf 2 >>app.log
  rm app.log
  kill -CONT "$pid"
  eventually holds 1 2
  echo 3 >app.log
  eventually holds 1 2 3
}

@test "a removal between runs gets one warning" {
  echo 1 >app.log
  catch_up
  rm app.log
  fails 0 'was removed' catch_up
  lacks "$(catch_up_verbosely)" removed
  echo 2 >app.log
  catch_up
  holds 1 2
}

@test "a glob finds new files, and reads rotated ones only as a part of their live file" {
  mkdir logs
  echo 1 | gzip >logs/a.log.2.gz
  echo 2 >logs/a.log.1
  echo 3 >logs/a.log
  background bark produce t -f 'logs/*'
  eventually holds 1 2 3
  echo 4 >logs/b.log
  eventually holds 1 2 3 4
  mv logs/b.log logs/b-1.log
  echo 5 >logs/b.log
  eventually holds 1 2 3 4 5
  kill "$pid"
  ends_with 143 "$pid"
  bark produce t -f 'logs/*' --timeout 0s
  holds 1 2 3 4 5
}

@test "numbered logs of their own are all followed, and a late one with its rotations" {
  echo 1 >w.log
  echo 2 >w-1.log
  bark produce t -f '*.log' --timeout 0s
  sleep 0.02
  echo 3 >x.log.1
  echo 4 >x.log
  bark produce t -f '*.log' --timeout 0s
  holds 2 1 3 4
}

@test "rotated names whose order is not their age are read by their times" {
  local line=0
  for names in 'app.log-30-11-2026 app.log-01-12-2026 app.log-02-12-2026' 'app.1.log app.2.log app.3.log'; do
    rm -rf app* "$BARK_DIR"
    echo $((line = 1)) >app.log
    catch_up
    for name in $names; do
      sleep 0.02
      mv app.log "$name"
      echo $((++line)) >app.log
    done
    catch_up
    gzip "${names%% *}"
    mv app.log "${name/[23]/4}"
    echo 5 >app.log
    catch_up
    holds 1 2 3 4 5
  done
}

@test "a log with a number before its extension is followed once it grows" {
  echo 1 >w.1.log
  sleep 0.02
  echo 2 >w.log
  fails 0 'seems to be a rotated file' bark produce t -f '*.log' --timeout 0s
  sleep 0.02
  echo 3 >>w.1.log
  bark produce t -f '*.log' --timeout 0s
  holds 2 1 3
}

@test "a dated log that is compressed between runs is still read" {
  echo 1 >day-1.log
  bark produce t -f '*.log' --timeout 0s
  echo 2 >>day-1.log
  echo 3 >day-2.log
  gzip day-?.log
  echo 4 >day-3.log
  for _ in 1 2; do bark produce t -f '*.log' --timeout 0s; done
  holds 1 2 3 4
}

@test "a stalled follower warns of files that came and went" {
  echo 1 >app.log
  background bark produce t -f app.log 2>said
  eventually holds 1
  kill -STOP "$pid"
  for line in 2 3 4; do
    sleep 0.02
    mv app.log app.log.1
    echo "$line" >app.log
  done
  kill -CONT "$pid"
  eventually holds 1 3 4
  contains "$(<said)" "any files before 'app.log.1' are out of reach"
}

@test "a rotated file in another compression is a gap, and is never stored as lines" {
  echo 1 >app.log
  catch_up
  mv app.log app.log.2
  printf '\xfd7zXZ\0packed\n' >app.log.1.xz
  echo 3 >app.log
  fails 3 'not with gzip or zstd' bark produce t -f 'app.log*' --timeout 0s
  catch_up --skip-missing
  holds 1 3
}

@test "whole lines that have to wait get a warning" {
  printf 'a,b\n1,x\n2,"y\n3,z\n4,z\n' >app.log
  printf 'no time\n' >untimed
  printf 'a\rb\rc\r' >mac
  touch -d -1min app.log untimed mac
  fails 0 'from line 3 on, until its quote closes' catch_up --csv
  fails 0 --time-format bark produce t -f untimed --timeout 0s --detect-time
  fails 0 'line feed' bark produce t -f mac --timeout 0s --text
}

@test "--from end skips only what is there at the first run, and counts its lines" {
  echo 0 >app.log.1
  printf '1\n2\nha' >app.log
  catch_up --from end
  echo lf >>app.log
  catch_up --from end
  holds half
  echo bad >>app.log
  fails 4 'app.log:4:' catch_up -K :
}

@test "of two followers one stores, and the other takes over" {
  echo 1 >app.log
  ln -s app.log link
  follow
  first=$pid
  eventually holds 1
  background bark produce t -f link 2>second
  eventually grep -q 'another process is following' second
  echo 2 >>app.log
  eventually holds 1 2
  kill -KILL "$first"
  echo 3 >>app.log
  eventually holds 1 2 3
}

@test "a bad line stops each run at the same place, and is dead-lettered once" {
  printf 'a:1\nbad\nb:2\n' >app.log
  for _ in 1 2; do fails 4 'app.log:2:' catch_up -K :; done
  for _ in 1 2; do catch_up -K : --dead-letter dead; done
  holds 1 2
  prints bad bark replay dead
}

@test "a line that is too long is skipped whole" {
  bark topic create t -c max.message.bytes=1000
  { echo a && head -c 3000000 /dev/zero | tr '\0' x && printf '\nb\n'; } >app.log
  fails 0 skipped catch_up --on-error skip
  echo c >>app.log
  prints '' catch_up_verbosely
  holds a b c
}

@test "CSV keeps its header through restarts, and each file has its own" {
  printf 'a;b\r\n1;x\r\n2;"y\r\n' >app.log
  catch_up --csv
  printf 'z"\r\n' >>app.log
  cp app.log app.log.1
  printf 'b,c\nu,3\n' >app.log
  catch_up --csv
  holds '{"a":1,"b":"x"}' '{"a":2,"b":"y\nz"}' '{"b":"u","c":3}'
  bark produce u -f app.log --csv --from end --timeout 0s
  echo v,4 >>app.log
  bark produce u -f app.log --csv --timeout 0s
  prints '{"b":"v","c":4}' bark replay u
}

@test "a line with no time gets the one before, also after a restart" {
  printf '2026-03-05 10:20:30,123 ERROR x\n\tat y\n' >app.log
  catch_up --multiline '^\d' --detect-time
  echo 'Caused by' >>app.log
  catch_up --multiline '^\d' --detect-time
  prints '1772706030123 1772706030123' bark replay t --format '%T\n'
}

@test "UTF-16 and other delimiters resume at the right byte" {
  printf '\xff\xfe\x0a\x01\x0a\x00' >app.log
  catch_up --text
  printf 'b\x00\x0d\x00\x0a\x00' >>app.log
  catch_up --text
  holds Ċ b
  printf '\0\0\0\0a\0b' >nul
  bark produce u -f nul -0 --timeout 0s
  printf 'c\0' >>nul
  bark produce u -f nul -0 --timeout 0s
  prints ',,,,a,bc,' bark replay u --format '%s,'
}

@test "the position outlives the records, and ends with the topic" {
  bark topic create t -p 3 -c cleanup.policy=compact -c idempotency.retention.ms=1
  printf 'k:1\nk:2\n' >app.log
  catch_up -K :
  bark compact t
  bark cleanup
  catch_up -K :
  holds 2
  bark inspect --verify
  bark topic delete t --yes
  catch_up -K :
  holds 1 2
}

@test "a follower ends if its topic is deleted, and leaves a new one of that name alone" {
  echo 1 >app.log
  background bark produce t -f '*.log'
  eventually holds 1
  bark topic delete t --yes
  catch_up
  : >new.log
  ends_with 3 "$pid"
  catch_up
  holds 1
}

@test "more files than descriptors are followed" {
  for number in $(seq 100); do echo "$number" >"f$number.log"; done
  (ulimit -n 64 && bark produce t -f '*.log' --timeout 0s)
  prints "$(seq 100)" sort -n < <(bark replay t)
}

@test "what cannot be followed is refused" {
  mkfifo fifo
  fails 2 'needs a topic and a file' bark produce t -f
  for name in - fifo .; do fails 2 'not a regular file' bark produce t -f "$name"; done
  fails 2 --brokers bark produce t -f app.log -b localhost:1
  fails 2 'beginning or end' bark produce t -f app.log --from 5
  [ ! -e "$BARK_DIR" ]
  fails 0 'no file matches' catch_up
}
