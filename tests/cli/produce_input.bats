#!/usr/bin/env bats

load helpers

@test "a binary file survives a copy through envelopes" {
  printf 'p\nq\0\377\r\n\0' >f
  bark produce t --whole f
  bark replay t -J | tee envelope | bark produce u -J
  bark replay u -D '' | cmp - f
  contains "$(<envelope)" '"payload_encoding":"base64"'
}

@test "a copy through envelopes keeps the key, the time and the headers in order" {
  bark produce t -J -v '{"key":{"a":1},"ts":5,"headers":["h","1","h","2","n",null],"payload":"x"}'
  bark replay t -J | bark produce u -J
  contains "$(bark replay u -J)" '"ts":5,"headers":["h","1","h","2","n",null],"key":"{\"a\":1}"'
}

@test "a copy of random records through envelopes is the same topic" {
  python3 "$REPOSITORY/tests/cli/random_envelopes.py" "${BARK_TEST_SEED:-1}" >envelopes
  bark produce t envelopes -J --keep-partition --partitions 3
  bark replay t -J | bark -d copy produce t -J --keep-partition --partitions 3 -z lz4
  prints "$(wc -l <envelopes)" bark -d copy replay t -J --count
  layout='%p %o %T %K:%k %S:%s %h\n'
  cmp <(bark replay t --format "$layout") <(bark -d copy replay t --format "$layout")
  cmp <(bark replay t -J) <(bark -d copy replay t -J)
}

@test "an envelope's partition counts only with --keep-partition" {
  bark produce t -J -v '{"partition":5,"payload":"a"}'
  fails 4 'stored 0 records' bark produce t -J --keep-partition -v '{"partition":5,"payload":"b"}'
  prints a bark replay t
}

@test "what kcat prints is accepted, with its raw bytes" {
  needs kcat
  # This kcat runs a mock cluster on loopback in place of the one named, and says where.
  background kcat -b 127.0.0.1:0 -X test.mock.num.brokers=1 -C -t t -p 0 -o beginning -c 3 -J \
    -X allow.auto.create.topics=true >envelopes 2>said
  eventually grep -q 'replaced with 127.0.0.1:' said
  broker=$(grep -o 'replaced with 127\.0\.0\.1:[0-9]*' said)
  printf 'a:1\nb\377:\1é\377"\\\nc:\n' >lines
  kcat -b "${broker##* }" -P -t t -p 0 -K: -Z -H h=1 -H h=2 -H n <lines
  ends_with 0 "$pid"
  bark produce t -J envelopes
  bark replay t -K: | cmp - lines
  contains "$(bark replay t -J -k c)" '"headers":["h","1","h","2","n",null],"key":"c","payload":null'
  prints "$(grep -ao '"ts":[0-9]*' envelopes)" bark replay t --format '"ts":%T\n'
}

@test "JSON gives the same records however it was saved" {
  one='{"id":123456789012345678901234,"at":"2026-01-01T00:00:01Z"}'
  two='{"id":"é","at":1767225602}'
  printf '%s\n' "$one" "$two" >lines
  printf '\357\273\277%s\r\n\r\n%s\r\n' "$one" "$two" >windows
  iconv -f UTF-8 -t UTF-16 lines >marked
  iconv -f UTF-8 -t UTF-16BE lines >unmarked
  sed 's/[{,]/&\n  /g; s/}/\n}/' lines >pretty
  printf '[%s, %s]' "$one" "$two" >array
  for file in lines windows marked unmarked pretty array; do
    bark produce "$file" "$file" --key-field id --time-field .at
    prints "123456789012345678901234 1767225601000 $one é 1767225602000 $two" \
      bark replay "$file" --format '%k %T %s\n'
  done
  bark produce all array lines pretty marked --key-field id
  prints 8 bark replay all --count
}

@test "plain UTF-16 is stored as bytes, with a warning that names --text" {
  printf '\377\376a\0\r\0\n\0b\0' >in
  fails 0 'use --text' bark produce t in
  bark replay t | cmp - <(cat in; echo)
  run -0 bark produce u in --text
  [[ -z $output ]]
  prints 'a b' bark replay u
}

@test "a bad line is named, and every earlier record is stored and counted" {
  echo a:1 >first
  printf 'b:2\n\nbad\nc:3\n' >second
  fails 4 "second:3: there is no ':' between a key and a value; stored 2 records" \
    bark produce t -K: first second
  prints '1 2' bark replay t
}

@test "a bad line can be skipped, kept or dead-lettered" {
  printf 'a:1\nbad\nc:3\n' >in
  fails 0 'skipped 1 bad line, and stored 2 records' bark produce skip in -K: --on-error skip
  contains "$stderr" 'in:2: '
  prints 'a1 c3' bark replay skip --format '%k%s\n'
  fails 0 'kept 1 bad line' bark produce keep in -K: --on-error keep
  prints '1:1 -1:bad 1:3' bark replay keep --format '%K:%s\n'
  fails 0 'sent 1 bad line' bark produce park in -K: --dead-letter dead
  prints '1 3' bark replay park
  contains "$(bark replay dead -J)" \
    "\"bark.error\",\"there is no ':' between a key and a value\",\"bark.source\",\"in:2\"],\"key\":null,\"payload\":\"bad\""
}

@test "an endless line is refused at the limit" {
  bark topic create t -c max.message.bytes=1m
  for option in --quiet --whole --json --on-error=keep --dead-letter=dead; do
    fails 4 '/dev/zero:1: the record is larger than' bark produce t /dev/zero "$option"
  done
}

@test "a huge line is skipped in bounded memory" {
  skip_if_sanitized
  bark topic create t -c max.message.bytes=1k
  { head -c 300000000 /dev/zero; printf '\nok\n'; } | (ulimit -d 100000; bark produce t --on-error skip)
  prints ok bark replay t
}

@test "running out of memory stores and counts the earlier records" {
  skip_if_sanitized
  fails 1 'out of memory; stored 1 record' bash -c 'ulimit -d 50000; echo a | bark produce t - /dev/zero'
}

@test "endless nesting is refused at the limit" {
  fails 4 'nested more than 1024' bash -c '{ echo [; yes "{\"a\":"; } | bark produce t -J'
}

@test "an endless envelope is refused in little more memory than the largest record" {
  skip_if_sanitized
  for start in '{"payload":"' '[{"payload":"'; do
    # shellcheck disable=SC2016  # the inner shell expands it
    fails 4 'stdin:1: the record is larger than' \
      bash -c 'ulimit -d 200000; { printf %s "$1"; tr "\0" x </dev/zero; } | bark produce t -J' - "$start"
  done
}

@test "delimiters and templates take printf's octal escapes" {
  printf 'a\0371\036b\0372\036' | bark produce t -D '\036' -K '\37'
  bark replay t --format '%k\011%s\0\0451\n' | cmp - <(printf 'a\t1\0%%1\nb\t2\0%%1\n')
  fails 2 "unknown escape '\\400'" bark produce t -D '\400'
}

@test "objects with nothing between them are records, as Firehose writes them" {
  printf '{"u":"a"}{"u":"b"}' | bark produce t --key-field u
  prints 'a b' bark replay t --format '%k\n'
  bark topic create small -c max.message.bytes=1k
  seq -f '{"u":%g}' 20000 | tr -d '\n' | bark produce small --key-field u
  prints 20000 bark replay small --count
}

@test "the message for CloudTrail's wrapper shows a jq command that works" {
  echo '{"Records":[{"who":{"arn":"a"}},{"who":{"arn":"b"}}]}' >in
  fails 4 "no field 'who.arn', but the elements of .Records do; unwrap them with jq -c '.Records[]'" \
    bark produce t in --key-field who.arn
  jq -c '.Records[]' in | bark produce t --key-field who.arn
  prints 'a b' bark replay t --format '%k\n'
  fails 4 "no field 'other'; stored" bark produce t in --key-field other
}

@test "the repeated hour is the earlier instant, whatever was read before it" {
  printf '{"t":"%s"}\n' '2024-11-03 01:30:00' '2024-12-01 00:00:00' '2024-11-03 01:30:00' |
    TZ=America/New_York bark produce t --time-field t
  prints '1730611800000 1733029200000 1730611800000' bark replay t --format '%T\n'
}

@test "a syslog time gets its year from when its file was written" {
  printf '{"t":"%s"}\n' 'Dec 31 23:59:59' 'Jan  1 00:00:01' >in
  touch -d '2020-01-01 00:00:02' in
  bark produce t in --time-field t
  prints '2019-12-31T23:59:59.000Z 2020-01-01T00:00:01.000Z' bark replay t --format '%d\n'
}
