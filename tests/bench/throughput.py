"""Jobs that go through the 5 million JSON lines once."""

import data
from bench import Job, code

FRESH = "rm -rf log copy"


def fill(bench, options=""):
    bench.shell(f"{FRESH} && bark produce t {options} {data.json_lines(bench)}")


def against_files(bench):
    lines = data.json_lines(bench)
    bench.ratio_table("Against plain files")
    dd, ours = bench.time(
        Job(f"dd if={lines} of=copy bs=1M conv=fdatasync status=none", FRESH),
        Job(f"bark produce t {lines}", FRESH),
    )
    bench.expect_same("bark replay t", f"cat {lines}")
    bench.ratio("`produce`, synced", ours, code("dd bs=1M conv=fdatasync"), dd, 1.5)
    # dd's time can double from one run to the next, which would flatter us.
    bench.ratio("the same, by the best run of each", ours.best(), code("dd"), dd.best(), 1.5)
    ours, cat = bench.time("bark replay t | wc -l", f"cat {lines} | wc -l")
    bench.ratio(code("replay | wc -l"), ours, code("cat | wc -l"), cat, 0.75)
    ours, cat = bench.time("bark inspect t --verify >/dev/null", "cat log/t-0/*.log >/dev/null")
    bench.ratio(code("inspect --verify"), ours, code("cat >/dev/null"), cat, 4)
    ours, sha = bench.time("bark seal t", "openssl sha256 log/t-0/*.log", agree=False)
    bench.ratio(code("seal"), ours, code("openssl sha256"), sha, 2)
    copy, ours = bench.time(
        Job("mkdir copy && cp log/t-0/*.log copy && sync copy/*", "rm -rf copy"),
        Job("bark mirror -q t --to copy", "rm -rf copy"),
    )
    bench.expect_same("bark replay t -d copy", f"cat {lines}")
    bench.ratio("`mirror` to a directory", ours, "`cp` and `sync`", copy, 2)
    ours, cat = bench.time_processes("bark produce t -v x", "cat /dev/null")
    bench.ratio("`produce -v x`, whole process", ours, code("cat /dev/null"), cat, 4)
    bench.memory(code("replay"), bench.peak_mib("bark replay t"), 32)
    bench.memory(code("produce"), bench.peak_mib(f"bark produce t {lines}", FRESH), 32)
    zstd, ours = bench.time(
        Job(f"zstd -q -3 -T2 {lines} -o copy", FRESH),
        Job(f"bark produce t -z zstd {lines}", FRESH),
        runs=min(bench.runs, 3),
    )
    bench.expect_same("bark replay t", f"cat {lines}")
    bench.ratio(code("produce -z zstd"), ours, code("zstd -3 -T2"), zstd, 1.5)


def queries(bench):
    lines = data.json_lines(bench)
    count = bench.scaled(data.JSON_LINES)
    bench.ratio_table("Fields and filters")
    keyed, plain = bench.time(
        Job(f"bark produce t --key-field user {lines}", FRESH),
        Job(f"bark produce t {lines}", FRESH),
    )
    bench.ratio(code("produce --key-field user"), keyed, "plain `produce`", plain, 6)
    bench.rate("the same", count, keyed, 2)
    for kind, literal in (("rare", "user-84018"), ("in a tenth of the lines", "pay")):
        ours, rg = bench.time(
            f"bark replay t --grep {literal} | cksum", f"rg {literal} {lines} | cksum"
        )
        bench.ratio(f"`replay --grep`, {kind}", ours, code("rg"), rg, 2)
    (ours,) = bench.time("bark replay t --where 'action == pay' | cksum")
    (jq,) = bench.time(f"""jq -c 'select(.action == "pay")' {lines} | cksum""", runs=1)
    if ours.output != jq.output:
        raise SystemExit("--where and jq differ")
    bench.ratio(code("replay --where 'action == pay'"), ours, code("jq 'select(...)'"), jq, 1 / 25)
    for sink in (">/dev/null", "| wc -l"):
        envelopes, plain = bench.time(f"bark replay t -J {sink}", f"bark replay t {sink}")
        bench.ratio(code(f"replay -J {sink}"), envelopes, "the same without `-J`", plain, 5)


SCHEMA = """{"type": "object", "required": ["id", "user", "action"], "properties": {
  "id": {"type": "integer"}, "user": {"type": "string", "maxLength": 20},
  "action": {"enum": ["view", "click", "cart", "search", "pay"]},
  "cents": {"type": "integer", "minimum": 0}, "ts": {"type": "integer"},
  "page": {"type": "string"}}}"""


def upkeep(bench):
    lines = data.json_lines(bench)
    bench.ratio_table("Compaction and schemas")
    fill(bench, "--key-field user")
    bench.shell("mv log copy")
    restore = "rm -rf log && cp -a copy log"
    ours, replay = bench.time(
        Job("bark compact t >/dev/null", restore), "bark replay t -d copy >/dev/null"
    )
    bench.expect_same("bark replay t", "bark replay t -d copy --latest")
    bench.ratio("`compact`, 100,000 keys", ours, code("replay >/dev/null"), replay, 5)

    keys = bench.scaled(20_000_000)
    # Every hundredth key comes twice, so that there is something to rewrite.
    make = f"{FRESH} && {{ seq 1 100 {keys}; seq {keys}; }} | sed 's/$/:v/' | bark produce t -K:"
    (ours,) = bench.time(
        Job("/usr/bin/time -f %M -o peak bark compact t --memory 64m >/dev/null", make), runs=1
    )
    bench.expect_same("bark replay t --count", f"echo {keys}")
    bench.figure("`compact --memory 64m`, 20 million keys", ours)
    bench.memory("the same", int(bench.shell("cat peak")) / 1024, 128)

    create = f"{FRESH} && echo '{SCHEMA}' >schema && bark topic create t --schema schema"
    (ours,) = bench.time(Job(f"bark produce t {lines}", create), runs=min(bench.runs, 3))
    bench.rate("`produce` under a schema of six fields", bench.scaled(data.JSON_LINES), ours, 1)
