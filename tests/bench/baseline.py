"""Runs the same jobs on two builds of Bark, alternating between them, to find regressions."""

from dataclasses import replace

import live
import throughput
from bench import Job, Timing, code

# One short run of each command, on a topic of one record.
STARTS = [
    Job("bark --version"),
    Job("bark help produce"),
    Job("bark produce appended -v x"),
    Job("bark replay t"),
    Job("bark tail t"),
    Job("bark consume t"),
    Job("bark consume t -g g"),
    Job("bark pipe t piped -g piper"),
    Job("bark mirror t --to copy"),
    Job("bark inspect t"),
    Job("bark seal t"),
    Job("bark compact t"),
    Job("bark cleanup t"),
    Job("bark repair t"),
    Job("bark group list"),
    Job("bark group describe g"),
    Job("bark group commit g"),
    Job("bark group reset g t --to end"),
    Job("bark group delete doomed", "bark consume t -g doomed"),
    Job("bark topic list"),
    Job("bark topic describe t"),
    Job("bark topic offsets t"),
    Job("bark topic config t"),
    Job("bark topic schema checked"),
    Job("bark topic alter t --partitions 1"),
    Job("bark topic trim t --before 0 --yes"),
    Job("bark topic create new", "bark topic delete new --yes"),
    Job("bark topic delete doomed --yes", "bark topic create doomed"),
]


def on_both(job):
    return replace(job, build="baseline"), job


def row(name, old, new):
    ratios = new.median / old.median, min(new.seconds) / min(old.seconds)
    return name, old, new, *(f"{ratio:.2f}" for ratio in ratios)


def table(bench):
    yield "Job", "Baseline", "Current", "Ratio of medians", "Ratio of best runs"
    # The baseline writes the logs that both builds read, since a newer build reads older logs.
    bench.shell(
        "bark produce t -k k -v x && bark topic create new"
        " && echo '{}' | bark topic create checked --schema -",
        build="baseline",
    )
    for job in STARTS:
        runs = bench.runs * (5 if job.before else 25)
        yield row(code(job.command), *bench.time_processes(*on_both(job), runs=runs))
    bench.clear()

    throughput.prepare(bench, build="baseline")
    for case in throughput.plain_cases(bench) + throughput.cases(bench):
        if case.is_in_format_1:
            yield row(case.name, *bench.time(*on_both(case.job)))
    bench.clear()

    for producers in (1, 6):
        timings = {"baseline": Timing([]), "current": Timing([])}
        for build in bench.alternate(list(timings), min(bench.runs, 5)):
            timings[build].seconds.append(1 / live.receipt_rate(bench, producers, build=build))
            bench.clear()
        yield row(f"time per receipt, producers: {producers}", *timings.values())
