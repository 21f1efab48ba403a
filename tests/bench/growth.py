"""The same jobs at a usual size and at ten times it."""

import data
from bench import Job, code, duration

FLAT = 1.25  # what the machine's noise leaves of "the same time"


def growth(bench):
    by_bytes(bench)
    by_segments(bench)
    by_partitions(bench)
    by_topics_and_batches(bench)


def probes(topic, offset, ms):
    """Short jobs, by name, on a topic that holds that offset and that time."""
    return {
        code("tail"): f"bark tail {topic}",
        "seek by offset": f"bark replay {topic} --from {offset} -n 1",
        "a one-second range": f"bark replay {topic} --from @{ms} --to @{ms + 1000}",
        code("inspect TOPIC"): f"bark inspect {topic}",
        code("produce -v x"): f"bark produce {topic} -v x",
    }


def compare_probes(bench, small, large):
    for (name, usual), tenfold in zip(small.items(), large.values(), strict=True):
        yield name, *bench.time_processes(usual, tenfold, runs=60)


def by_bytes(bench):
    lines = data.json_lines(bench)
    count = bench.scaled(data.JSON_LINES)
    bench.shell(f"head -n {count // 10} {lines} | bark produce tenth --time-field ts")
    bench.shell(f"bark produce one --time-field ts {lines}")
    # The timed lines stand in the middle; those around them are of today.
    bench.shell(f"bark produce ten {f'{lines} ' * 5}")
    bench.shell(f"bark produce ten --time-field ts {lines} && bark produce ten {f'{lines} ' * 4}")
    ms = data.FIRST_MS + count // 20
    bench.expect_same(*(probes(t, 0, ms)["a one-second range"] for t in ("tenth", "one", "ten")))
    for title, small, large, records in (
        ("From 50 MB to 500 MB", "tenth", "one", count // 10),
        ("From 500 MB to 5 GB", "one", "ten", count),
    ):
        bench.table(title, "Job", "Before", "After", "Ratio", "Target")
        for name, usual, tenfold in compare_probes(
            bench, probes(small, records // 2, ms), probes(large, records * 5, ms)
        ):
            ratio = tenfold.median / usual.median
            bench.row(name, usual, tenfold, f"{ratio:.2f}", bench.verdict("flat", ratio <= FLAT))
    bench.clear()


def by_segments(bench):
    lines = data.json_lines(bench)
    few, many = bench.scaled(1000), bench.scaled(10_000)
    for topic, segments in (("few", few), ("many", many)):
        bench.shell(f"bark topic create {topic} -c segment.bytes=1k")
        bench.shell(f"head -n {segments * 9} {lines} | bark produce {topic} --time-field ts")
    few, many = (len(bench.shell(f"ls log/{t}-0").split()) - 1 for t in ("few", "many"))
    bench.table(
        f"From {few:,} segments to {many:,}", "Job", "Before", "After", "A segment", "Target"
    )
    ms = data.FIRST_MS + few
    for name, usual, tenfold in compare_probes(
        bench, probes("few", few * 4, ms), probes("many", many * 4, ms)
    ):
        each = (tenfold.median - usual.median) / (many - few) * 1e6
        if "produce" in name:
            verdict = bench.verdict("flat", tenfold.median / usual.median <= FLAT)
        else:
            verdict = bench.verdict("≤ 10 µs", each <= 10)
        bench.row(name, usual, tenfold, f"{max(each, 0):.1f} µs", verdict)
    bench.clear()


def by_partitions(bench):
    lines = data.json_lines(bench)
    bench.table("Partitions, under `ulimit -n 1024`", "Job", "Time", "Peak memory", "Target")
    for partitions in (100, 1000):
        bench.shell(f"bark topic create t -p {partitions}")
        for name, command in (("produce", f"produce t {lines}"), ("replay", "replay t >/dev/null")):
            (timing,) = bench.time(
                f"ulimit -n 1024; /usr/bin/time -f %M -o peak bark {command}", runs=1
            )
            mib = int(bench.shell("cat peak")) / 1024
            verdict = bench.verdict("≤ 256 MiB", mib <= 256)
            bench.row(f"`{name}`, {partitions:,} partitions", timing, f"{mib:.0f} MiB", verdict)
        bench.expect_same("bark replay t | wc", f"cat {lines} | wc")
        bench.clear()


def by_topics_and_batches(bench):
    bench.ratio_table("Topics and batches")
    few, many = bench.scaled(1000), bench.scaled(10_000)
    for folder, topics in (("copy", few), ("log", many)):
        bench.shell(f"seq -f t%.0f {topics} | xargs -n 1 -P 2 bark -d {folder} topic create")
    for command in ("produce t1 -v x", "tail t1"):
        usual, tenfold = bench.time_processes(
            f"bark -d copy {command}", f"bark {command}", runs=100
        )
        bench.ratio(f"`{command}` among {many:,} topics", tenfold, f"among {few:,}", usual, FLAT)
    bench.clear()

    head = f"head -n {bench.scaled(1_000_000)} {data.json_lines(bench)}"
    (making,) = bench.time(Job(f"{head} | bark produce single --batch-size 1"), runs=1)
    bench.shell(f"{head} | bark produce large")
    single, large = bench.time("bark replay single | wc -l", "bark replay large | wc -l")
    bench.ratio("`replay` of a million one-record batches", single, "in large batches", large, 3)
    bench.figure("appending those batches", duration(making.median))
