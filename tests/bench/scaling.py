"""Processor time at ten times the topics, groups, segments, members or records."""

import resource
import subprocess
import time

from bench import Timing, code
from live import cpu_seconds

LINEAR = 20  # times the cost, for ten times the size
FLAT = 3  # the same, for a job with nothing to do


def scaling(bench):
    bench.table("Ten times the size", "Job", "Sizes", "Small", "Large", "Ratio", "Target")
    by_topics_with_groups(bench)
    by_closed_segments(bench)
    by_clean_records(bench)
    by_idle_topics(bench)
    by_idle_members(bench)
    large_records(bench)


def processor_time(bench, command, before="true"):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    seconds = []
    for _ in range(3):
        bench.shell(before)
        start = used()
        bench.shell(command)
        seconds.append(used() - start)
    return Timing(seconds)


def idle_share(processes):
    time.sleep(4)
    before = sum(map(cpu_seconds, processes))
    time.sleep(seconds := 5)
    if any(process.poll() is not None for process in processes):
        raise SystemExit("an idle reader has ended")
    return (sum(map(cpu_seconds, processes)) - before) / seconds


def compare(bench, noun, small, measure, most=LINEAR):
    """measure(size) gives a Timing, or a share of a core, for each job by name."""
    sizes = bench.scaled(small), 10 * bench.scaled(small)
    results = []
    for size in sizes:
        results.append(measure(size))
        bench.clear()
    for job, usual in results[0].items():
        tenfold = results[1][job]
        if isinstance(usual, Timing):
            ratio = tenfold.median / usual.median
        else:
            ratio = tenfold / usual
            usual, tenfold = (f"{share:.2%} of a core" for share in (usual, tenfold))
        verdict = bench.verdict(f"≤ {most}", ratio <= most)
        scale = f"{sizes[0]:,}, {sizes[1]:,} {noun}"
        bench.row(job, scale, usual, tenfold, f"{ratio:.1f}", verdict)


def for_each_topic(bench, topics, command):
    bench.shell(f"seq -f t%.0f {topics} | xargs -I % -P 2 bark {command} >/dev/null")


def by_topics_with_groups(bench):
    def measure(topics):
        for_each_topic(bench, topics, "produce % -k a -v 1")
        forget = "rm -rf log/.bark/groups/all"
        first = processor_time(bench, "bark consume '*' -g all", before=forget)
        bench.shell("bark group delete all")
        for_each_topic(bench, topics, "consume % -g %")
        jobs = ("inspect", "inspect --prometheus", "compact '*' --erase -k b --yes")
        return {"a first `consume '*' -g`": first} | {
            f"{code(job)}, a group for each topic": processor_time(bench, f"bark {job}")
            for job in jobs
        }

    compare(bench, "topics", 100, measure)


def by_closed_segments(bench):
    create = "rm -rf log && bark topic create t -c segment.bytes=1k"

    def measure(segments):
        # Each segment gets two records of one key, and stays too full to merge with the next.
        lines = f"seq {segments} | awk '{{ printf \"%d:x\\n%d:%0800d\\n\", $1, $1, 0 }}'"
        produce = f"{lines} | bark produce t -K: --no-sync"
        return {
            "`compact`, a duplicate in each segment": processor_time(
                bench, "bark compact t", before=f"{create} -c cleanup.policy=compact && {produce}"
            ),
            "`produce` with `retention.ms` set": processor_time(
                bench, produce, before=f"{create} -c retention.ms=7d"
            ),
        }

    compare(bench, "segments", 200, measure)


def by_clean_records(bench):
    def measure(records):
        bench.shell("bark topic create t -c cleanup.policy=compact")
        bench.shell(f"seq -f %.0f:value {records} | bark produce t -K: && bark compact t")
        return {"`compact` again, with nothing new": processor_time(bench, "bark compact t")}

    compare(bench, "records", 300_000, measure, FLAT)


def by_idle_topics(bench):
    def measure(topics):
        for_each_topic(bench, topics, "topic create %")
        follower = bench.start("bark tail * -f", stdout=subprocess.DEVNULL)
        return {"an idle `tail '*' -f`": idle_share([follower])}

    compare(bench, "topics", 1000, measure, FLAT)


def by_idle_members(bench):
    def measure(members):
        bench.shell("bark topic create t -p 12")
        started = [bench.start("bark consume t -g g -f") for _ in range(members)]
        return {"idle members of `consume -g -f`, together": idle_share(started)}

    compare(bench, "members", 10, measure)


def large_records(bench):
    partitions = bench.scaled(100)
    bench.table(f"A 16 MiB record in each of {partitions} partitions", "Job", "Memory", "Target")
    bench.shell(f"bark topic create t -p {partitions} && head -c 16M /dev/zero | tr '\\0' x >large")
    bench.shell(f"seq 0 {partitions - 1} | xargs -I % bark produce t -p % large")
    for job in ("tail t -n 1", "replay t", "consume t -g g"):
        mib = bench.peak_mib(f"bark {job}")
        bench.row(code(job), f"{mib:.0f} MiB", bench.verdict("≤ 256 MiB", mib <= 256))
