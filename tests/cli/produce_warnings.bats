#!/usr/bin/env bats
# Input that is dropped or misread, and options that have no effect, are warned of once.

load helpers

# warns_once 'words' COMMAND...
warns_once() {
  fails 0 "$@"
  [[ $stderr == 'bark: warning: '* && $stderr != *$'\n'* ]] || complain "not one warning: $stderr"
}

is_quiet() {
  run -0 --separate-stderr "$@"
  [[ -z $stderr ]] || complain "$* said: $stderr"
}

@test "an empty key under -K is stored with one warning, and with -Z is no key" {
  printf ':1\n:2\nk:3\n' >in
  warns_once 'with -Z, an empty key is no key' bark produce t in in -K:
  prints '0 0 1 0 0 1' bark replay t --format '%K\n'
  is_quiet bark produce u in -K: -Z
  prints '-1 -1 1' bark replay u --format '%K\n'
}

@test "a JSON key keeps its white space, with one warning" {
  echo '{"key": {"id": 1}, "payload": "x"}' >in
  warns_once "'{\"id\":1}' is another key" bark produce t in in -J
  prints '{"id": 1} {"id": 1}' bark replay t --format '%k\n'
  is_quiet bark produce t -J <<<'{"key": {"id":"a b"}, "payload": {"a": 1}}'
  is_quiet bark produce t -J -k other in
}

@test "the members that -J drops get one warning, and a reader's own get none" {
  echo '{"sensor":"a","value":21.5}' >in
  warns_once "'sensor' is dropped" bark produce t in in --json
  contains "$stderr" 'need no -J'
  prints '21.5 21.5' bark replay t
  is_quiet bark produce u -J < <(bark replay t -J)
}

@test "what rpk and kaf print is read, headers included" {
  cat >rpk <<'END'
{
  "topic": "t",
  "key": "k",
  "value": "v",
  "headers": [
    {
      "key": "a",
      "value": "1"
    }
  ],
  "timestamp": 1709634030000,
  "partition": 0,
  "offset": 7
}
END
  echo '{"headers":[{"Key":"YQ==","Value":"MQ=="}],"key":"k","offset":7,"partition":0,"payload":"v","timestamp":"2024-03-05T11:20:30+01:00"}' >kaf
  is_quiet bark produce t -J rpk kaf
  prints 'k v a=1 1709634030000 k v a=1 1709634030000' bark replay t --format '%k %s %h %T\n'
}

@test "an epoch before 1990 or after 2100 is stored as it is, with one warning" {
  warns_once 1970-01-21 bark produce t -J -v '{"ts":1767225600,"payload":""}' -v '{"ts":5,"payload":""}'
  prints '1767225600 5' bark replay t --format '%T\n'
  warns_once 1970-08-23 bark produce u --time-field t -v '{"t":20240305}' -v '{"t":7}'
  warns_once 2286-11-20 bark produce u --time-field t -v '{"t":"9999999999"}'
  warns_once 1970-08-23 bark produce u --timestamp @20240305 -v x
  is_quiet bark produce u --time-field t -v '{"t":"1985-01-01"}' -v '{"t":1709634030}'
  is_quiet bark produce u -J -v '{"ts":-1,"payload":""}'
}

@test "an unknown TZ gets one warning wherever a local time is read" {
  export TZ=America/NewYork
  warns_once "TZ is 'America/NewYork'" bark produce t --time-field t -v '{"t":"2024-03-05"}' -v '{"t":"2024-03-06"}'
  warns_once TZ bark produce t -J -v '{"ts":"2024-03-05 10:00","payload":""}'
  warns_once TZ bark produce t --timestamp '2024-03-05 10:00' -v x
  warns_once TZ bark replay t --from 2024-03-05 --to today
  is_quiet bark replay t --from -3d
  is_quiet bark produce t --time-field t -v '{"t":"2024-03-05T10:00:00Z"}'
  for TZ in '' UTC America/New_York :Europe/Paris EST5EDT '<+03>-3' /usr/share/zoneinfo/Asia/Tokyo; do
    is_quiet bark replay t --from 2024-03-05
  done
}

@test "an option that has no effect gets a warning" {
  bark topic create t -c message.timestamp.type=LogAppendTime
  warns_once '--timestamp has no effect' bark produce t -v x --timestamp today
  warns_once '--time-field has no effect' bark produce t -v '{"t":1709634030}' --time-field t
  warns_once '--partitions has no effect' bark produce t -v x --partitions 2
  warns_once '--batch-size has no effect' bark produce u -v x --expect-offset 0 --batch-size 1k
  warns_once '--keep-partition has no effect' bark produce u -J --keep-partition -v '{"payload":""}'
  warns_once '-Z has no effect' bark produce u -k a -Z --text <<<''
  warns_once 'a tombstone has no field' bark produce u -J --key-field id -v '{"key":"a","payload":null}'
  is_quiet bark produce v -v x --partitions 2
  is_quiet bark produce v -v x --partitions 2
}

@test "a hint is given only where it would work" {
  fails 1 'cannot read' bark produce t --whole missing
  lacks "$stderr" 'use -v'
  fails 4 'for a tombstone, write "payload":null' bark produce t -J -v '{"key":"a","offset":1}'
}

@test "pipe gives each warning once, however many chunks it runs" {
  seq 6 | bark produce t
  warns_once 'an empty key' bark pipe t u -g p -K: --chunk 2 -- cat
  is_quiet bark pipe t v -g q -K: -Z --chunk 2 -- cat
  prints '-1 -1 -1 -1 -1 -1' bark replay v --format '%K\n'
  warns_once "'extra' is dropped" bark pipe t w -g r -J --chunk 2 -- jq -c '.extra = 1'
}
