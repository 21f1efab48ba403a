"""Jobs of processes that run side by side: members, followers and producers that await receipts."""

import json
import os
import select
import statistics
import time
from pathlib import Path
from subprocess import PIPE

import data
from bench import Job, code, duration


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"waited in vain for {what}")
        time.sleep(0.01)


def read_some(process):
    if not select.select([process.stdout], [], [], 60)[0] or not (
        got := process.stdout.read(65536)
    ):
        raise SystemExit(f"no output from {process.args}")
    return got


def owners(bench, group):
    rows = bench.shell(f"bark group describe {group} --json 2>/dev/null || true").splitlines()
    return [json.loads(row)["owner"] for row in rows]


def groups(bench):
    lines = data.json_lines(bench)
    count = bench.scaled(data.JSON_LINES)
    bench.ratio_table("Groups and followers")
    bench.shell(f"bark produce t {lines}")
    forget = "rm -rf log/.bark/groups"
    ours, replay = bench.time(Job("bark consume t -g g | wc -l", forget), "bark replay t | wc -l")
    bench.ratio(code("consume -g | wc -l"), ours, code("replay | wc -l"), replay, 1.3)
    anew = f"{forget} && bark topic create u --if-not-exists && bark topic delete u --yes"
    (ours,) = bench.time(Job("bark pipe t u -g g -- cat", anew), runs=1)
    bench.rate(code("pipe -- cat"), count, ours)
    (ours,) = bench.time(
        Job("bark pipe t u -g g --chunk 100000 -- cat", anew), runs=min(bench.runs, 3)
    )
    bench.expect_same("bark replay u", f"cat {lines}")
    bench.rate(code("pipe --chunk 100000 -- cat"), count, ours, 1)
    bench.clear()

    times = failover(bench)
    met = statistics.median(times) < 0.1 and max(times) < 0.5
    figure = (
        f"median {duration(statistics.median(times))}, worst of {len(times)} {duration(max(times))}"
    )
    bench.figure("from `kill -9` until its partitions flow", figure, "< 100 ms, < 500 ms", met)
    bench.figure("fifty members settle", duration(took := settle(bench)), "≤ 2 s", took <= 2)
    for reader, target in (("tail -f", "p99 < 2 ms"), ("consume -g g -f", "")):
        times = latency(bench, reader)
        p99 = statistics.quantiles(times, n=100)[98]
        figure = f"median {duration(statistics.median(times))}, p99 {duration(p99)}"
        bench.figure(f"a line from `produce` to `{reader}`", figure, target, p99 < 0.002)
    for reader, share in idle_shares(bench).items():
        bench.figure(
            f"idle `{reader}`, 12 partitions", f"{share:.2%} of a core", "< 0.5%", share < 0.005
        )


def failover(bench):
    bench.shell("bark topic create work -p 12")
    member = "bark consume work -g work -f"
    survivor = bench.start(member, stdout=PIPE)
    times = []
    for number in range(bench.scaled(100)):
        victim = bench.start(member, stdout=PIPE)
        wait_until(
            lambda pid=victim.pid: owners(bench, "work").count(pid) == 6, "a new member's share"
        )
        partition = owners(bench, "work").index(victim.pid)
        start = time.perf_counter()
        bench.stop(victim)
        bench.shell(f"bark produce work -p {partition} -v {number}")
        if read_some(survivor) != b"%d\n" % number:
            raise SystemExit("the survivor printed another record")
        times.append(time.perf_counter() - start)
    bench.stop_all()
    return times


def settle(bench):
    bench.shell("bark topic create wide -p 100")
    start = time.perf_counter()
    members = [bench.start("bark consume wide -g wide -f").pid for _ in range(50)]
    wait_until(
        lambda: sorted(filter(None, owners(bench, "wide"))) == sorted(members * 2), "balance"
    )
    took = time.perf_counter() - start
    bench.stop_all()
    return took


def latency(bench, reader):
    """200 lines a second."""
    bench.shell("bark topic create t")
    follower = bench.start(f"bark {reader} t", stdout=PIPE)
    producer = bench.start("bark produce t", stdin=PIPE)
    times = []
    for number in range(bench.scaled(1000) + 10):
        start = time.perf_counter()
        producer.stdin.write(b"%d\n" % number)
        if read_some(follower) != b"%d\n" % number:
            raise SystemExit("the follower printed another record")
        times.append(time.perf_counter() - start)
        time.sleep(0.005)
    bench.clear()
    return times[10:]


def cpu_seconds(process):
    tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def idle_shares(bench):
    bench.shell("bark topic create t -p 12")
    readers = {name: bench.start(f"bark {name} t") for name in ("tail -f", "consume -g g -f")}
    time.sleep(1.5)
    before = {name: cpu_seconds(process) for name, process in readers.items()}
    time.sleep(seconds := 4)
    return {name: (cpu_seconds(readers[name]) - used) / seconds for name, used in before.items()}


def receipt_rate(bench, producers, environment=None):
    """Each producer gets its next line only when it has given the last one's receipt."""
    command = "bark produce t --receipts"
    started = [
        bench.start(command, stdin=PIPE, stdout=PIPE, env=environment) for _ in range(producers)
    ]
    by_output = {process.stdout.fileno(): process for process in started}
    poller = select.epoll()
    for process in started:
        process.stdin.write(b"warm\n")
        read_some(process)
        poller.register(process.stdout, select.EPOLLIN)
    line = b"x" * 99 + b"\n"
    for process in started:
        process.stdin.write(line)
    receipts = 0
    start = time.perf_counter()
    while time.perf_counter() - start < 3:
        for descriptor, _ in poller.poll(60):
            receipts += os.read(descriptor, 4096).count(b"\n")
            by_output[descriptor].stdin.write(line)
    rate = receipts / (time.perf_counter() - start)
    for process in started:
        read_some(process)
        bench.stop(process)
    return rate


def crowds(bench):
    bench.table("Crowds: receipts a second", "Job", "Few", "Many", "Ratio", "Target")
    shim = Path(__file__).with_name("slow_sync.cpp")
    bench.shell(f"g++ -shared -fPIC -o slow_sync.so '{shim}'")
    slow = {**os.environ, "LD_PRELOAD": str(Path("slow_sync.so").resolve())}
    for name, environment in (("6 and 64 producers", None), ("the same, syncs 5 ms slower", slow)):
        few, many = (receipt_rate(bench, producers, environment) for producers in (6, 64))
        verdict = bench.verdict("≥ 1", many >= few)
        bench.row(name, f"{few:,.0f}", f"{many:,.0f}", f"{many / few:.2f}", verdict)
        bench.clear()

    alone = receipt_rate(bench, 1)
    for followers in (20, 200):
        bench.clear()
        bench.shell("mkdir copy && bark produce t -v first")
        outputs = [Path(f"copy/{number}") for number in range(followers)]
        for output in outputs:
            with output.open("wb") as file:
                bench.start("bark tail -f t", stdout=file)
        wait_for_copies(bench, outputs)
        rate = receipt_rate(bench, 1)
        wait_for_copies(bench, outputs)
        verdict = bench.verdict("≥ 0.5", rate >= alone / 2)
        name = f"one producer, with no and with {followers} followers"
        bench.row(name, f"{alone:,.0f}", f"{rate:,.0f}", f"{rate / alone:.2f}", verdict)


def wait_for_copies(bench, outputs):
    expected = bench.shell("bark replay t")
    wait_until(lambda: all(path.read_bytes() == expected for path in outputs), "every follower")
