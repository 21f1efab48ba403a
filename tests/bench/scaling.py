"""The table of jobs at a usual size and at ten times that size."""

import resource
import subprocess
import time

import data
from bench import Timing, code
from live import cpu_seconds


def table(bench):
    yield "Job", "Usual size", "At that size", "At ten times", "Ratio"
    for rows in (by_bytes, by_segments, by_topics):
        yield from rows(bench)
        bench.clear()
    yield from at_both_sizes(bench, 100, "partitions", many_partitions)
    yield from at_both_sizes(bench, 100, "topics", topics_with_groups)
    yield from at_both_sizes(bench, 200, "segments", closed_segments)
    yield from at_both_sizes(bench, 300_000, "records", compacted_records)
    yield from at_both_sizes(bench, 10, "members", idle_members)


def row(job, size, usual, tenfold):
    """`usual` and `tenfold` are both Timings, or both fractions of a core."""
    if isinstance(usual, Timing):
        return job, size, usual, tenfold, f"{tenfold.median / usual.median:.1f}"
    return job, size, f"{usual:.2%} of a core", f"{tenfold:.2%}", f"{tenfold / usual:.1f}"


def at_both_sizes(bench, size, noun, measure):
    """measure(bench, size) returns the result of each job, by name."""
    size = bench.scaled(size)
    results = []
    for each in (size, 10 * size):
        results.append(measure(bench, each))
        bench.clear()
    for job in results[0]:
        yield row(job, f"{size:,} {noun}", *(result[job] for result in results))


def probes(topic, offset, ms):
    """Returns short commands, by name, for a topic that has this offset and this timestamp."""
    return {
        "`tail`": f"bark tail {topic}",
        "seek to an offset": f"bark replay {topic} --from {offset} -n 1",
        "replay one second": f"bark replay {topic} --from @{ms} --to @{ms + 1000}",
        "`inspect TOPIC`": f"bark inspect {topic}",
        "`produce -v x`": f"bark produce {topic} -v x",
    }


def compare_probes(bench, size, usual, tenfold):
    for name in usual:
        yield row(name, size, *bench.time_processes(usual[name], tenfold[name], runs=60))


def by_bytes(bench):
    lines = data.json_lines(bench)
    count = bench.scaled(data.JSON_LINES)
    bench.shell(f"bark produce one --time-field ts {lines}")
    # Only the middle copy takes its timestamps from the lines, so that one second selects the same
    # records in both topics.
    bench.shell(f"bark produce ten {f'{lines} ' * 5}")
    bench.shell(f"bark produce ten --time-field ts {lines} && bark produce ten {f'{lines} ' * 4}")
    ms = data.FIRST_MS + count // 20
    usual, tenfold = probes("one", count // 2, ms), probes("ten", count * 5, ms)
    bench.expect_same(usual["replay one second"], tenfold["replay one second"])
    return compare_probes(bench, "500 MB", usual, tenfold)


def by_segments(bench):
    lines = data.json_lines(bench)
    few = bench.scaled(1000)
    for topic, segments in (("few", few), ("many", 10 * few)):
        bench.shell(f"bark topic create {topic} -c segment.bytes=1k")
        bench.shell(f"head -n {segments * 9} {lines} | bark produce {topic} --time-field ts")
    size = f"{len(bench.shell('ls log/few-0/*.log').split()):,} segments"
    ms = data.FIRST_MS + few
    return compare_probes(bench, size, probes("few", few * 4, ms), probes("many", few * 40, ms))


def for_each_topic(bench, topics, command):
    bench.shell(f"seq -f t%.0f {topics} | xargs -I % -P 2 bark {command} >/dev/null")


def by_topics(bench):
    few = bench.scaled(1000)
    size = f"{few:,} topics"
    idle = []
    for folder, topics in (("copy", few), ("log", 10 * few)):
        for_each_topic(bench, topics, f"-d {folder} topic create %")
        follower = bench.start(f"bark -d {folder} tail * -f", stdout=subprocess.DEVNULL)
        idle.append(idle_share([follower]))
        bench.stop(follower)
    for command in ("produce t1 -v x", "tail t1"):
        timings = bench.time_processes(f"bark -d copy {command}", f"bark {command}", runs=100)
        yield row(code(command), size, *timings)
    yield row("idle `tail '*' -f`", size, *idle)


def cpu_time(bench, command, before="true"):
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
    """Returns the fraction of a core that the processes use together, once they have started."""
    time.sleep(4)
    before = sum(map(cpu_seconds, processes))
    time.sleep(seconds := 5)
    if any(process.poll() is not None for process in processes):
        raise SystemExit("an idle reader has exited")
    return (sum(map(cpu_seconds, processes)) - before) / seconds


def many_partitions(bench, partitions):
    lines = data.json_lines(bench)
    bench.shell(f"bark topic create t -p {partitions}")
    results = {
        f"`{name}`, under `ulimit -n 1024`": bench.time(f"ulimit -n 1024; bark {job}", runs=1)[0]
        for name, job in (("produce", f"produce t {lines}"), ("replay", "replay t >/dev/null"))
    }
    bench.expect_same("bark replay t | wc", f"cat {lines} | wc")
    return results


def topics_with_groups(bench, topics):
    for_each_topic(bench, topics, "produce % -k a -v 1")
    first = cpu_time(bench, "bark consume '*' -g all", before="rm -rf log/.bark/groups/all")
    bench.shell("bark group delete all")
    for_each_topic(bench, topics, "consume % -g %")
    jobs = ("inspect", "inspect --prometheus", "compact '*' --erase -k b --yes")
    return {"first `consume '*' -g` (CPU)": first} | {
        f"`{job}`, a group for each topic (CPU)": cpu_time(bench, f"bark {job}") for job in jobs
    }


def closed_segments(bench, segments):
    create = "rm -rf log && bark topic create t -c segment.bytes=1k"
    # Each segment gets two records of one key, and stays too full to merge with the next.
    lines = f"seq {segments} | awk '{{ printf \"%d:x\\n%d:%0800d\\n\", $1, $1, 0 }}'"
    produce = f"{lines} | bark produce t -K: --no-sync"
    return {
        "`compact`, a duplicate in each segment (CPU)": cpu_time(
            bench, "bark compact t", before=f"{create} -c cleanup.policy=compact && {produce}"
        ),
        "`produce` with `retention.ms` set (CPU)": cpu_time(
            bench, produce, before=f"{create} -c retention.ms=7d"
        ),
    }


def compacted_records(bench, records):
    bench.shell("bark topic create t -c cleanup.policy=compact")
    bench.shell(f"seq -f %.0f:value {records} | bark produce t -K: && bark compact t")
    return {"`compact` again, with nothing new (CPU)": cpu_time(bench, "bark compact t")}


def idle_members(bench, members):
    bench.shell("bark topic create t -p 12")
    started = [bench.start("bark consume t -g g -f") for _ in range(members)]
    return {"idle `consume -g -f`, all members together": idle_share(started)}
