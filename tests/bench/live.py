"""The table of latency, concurrency and memory: members, followers and waiting producers."""

import json
import os
import select
import statistics
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

import data
from bench import duration


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"timed out waiting for {what}")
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


def table(bench):
    yield "Measurement", "Result"
    for reader in ("tail -f", "consume -g g -f"):
        times = latency(bench, reader)
        median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
        name = f"latency from `produce` to `{reader}`"
        yield name, f"median {duration(median)}, p99 {duration(p99)}"
    times = file_latency(bench)
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
    name = "latency from a followed file to `tail -f`"
    yield name, f"median {duration(median)}, p99 {duration(p99)}"
    yield "following 1,000 idle files under `ulimit -n 1024`", idle_files(bench)
    times = failover(bench)
    yield (
        "failover after `kill -9` of a member",
        f"median {duration(statistics.median(times))}, worst {duration(max(times))}",
    )
    yield "50 new members balance 100 partitions", duration(rebalance(bench))
    for reader, share in idle_shares(bench).items():
        yield f"idle `{reader}`, 12 partitions", f"{share:.2%} of a core"
    bench.clear()
    yield from top(bench)
    yield from receipts(bench)
    yield from memory(bench)


def failover(bench):
    bench.shell("bark topic create work -p 12")
    member = "bark consume work -g work -f"
    survivor = bench.start(member, stdout=PIPE)
    times = []
    for number in range(bench.scaled(100)):
        victim = bench.start(member, stdout=PIPE)
        wait_until(
            lambda pid=victim.pid: owners(bench, "work").count(pid) == 6,
            "the new member's partitions",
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


def rebalance(bench):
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
    bench.shell("bark topic create t")
    follower = bench.start(f"bark {reader} t", stdout=PIPE)
    return time_lines(bench, bench.start("bark produce t", stdin=PIPE).stdin, follower)


def file_latency(bench):
    bench.shell("bark topic create t && rm -rf files && mkdir files")
    with open("files/app.log", "ab", buffering=0) as log:
        follower = bench.start("bark tail -f t", stdout=PIPE)
        bench.start("bark produce t -f files/app.log")
        return time_lines(bench, log, follower)


def time_lines(bench, destination, follower):
    """Returns the latency of each line, at about 200 lines a second."""
    times = []
    for number in range(bench.scaled(1000) + 10):
        start = time.perf_counter()
        destination.write(b"%d\n" % number)
        if read_some(follower) != b"%d\n" % number:
            raise SystemExit("the follower printed another record")
        times.append(time.perf_counter() - start)
        time.sleep(0.005)
    bench.clear()
    return times[10:]


def idle_files(bench):
    bench.shell("bark topic create t && rm -rf files && mkdir files")
    for number in range(1000):
        Path(f"files/{number}.log").write_text(f"{number}\n")
    follower = bench.start("prlimit --nofile=1024 bark produce t -f 'files/*.log'")
    wait_until(lambda: int(bench.shell("bark replay t --count")) == 1000, "the files' lines")
    time.sleep(4)
    before = cpu_seconds(follower)
    time.sleep(seconds := 6)
    share = (cpu_seconds(follower) - before) / seconds
    peak = Path(f"/proc/{follower.pid}/status").read_text().split("VmHWM:")[1].split()[0]
    bench.clear()
    return f"{share:.2%} of a core, {int(peak) / 1024:.0f} MiB"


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


def top(bench):
    """Each topic has a group that is behind, and is written twice a second."""
    lines = [f'{{"topic":"t{number}","payload":"x"}}\n' for number in range(100)]
    envelopes = "".join(lines).encode()
    Path("envelopes").write_bytes(envelopes * 1000)
    bench.shell("bark produce t -J --keep-topic envelopes && bark consume 't*' -g g -n 50000 | wc")
    writer = bench.start("bark produce t -J --keep-topic --no-sync", stdin=PIPE)
    watcher = bench.start("bark top", stdout=DEVNULL)
    time.sleep(1)
    before, start = cpu_seconds(watcher), time.monotonic()
    for _ in range(20):
        writer.stdin.write(envelopes)
        time.sleep(0.5)
    share = (cpu_seconds(watcher) - before) / (time.monotonic() - start)
    bench.stop_all()
    yield "`top` on 100 growing topics, with a group behind in each", f"{share:.2%} of a core"

    rates = {False: [], True: []}
    for is_watched in bench.alternate([False, True], 3):
        if is_watched:
            bench.start("bark top", stdout=DEVNULL)
        rates[is_watched].append(receipt_rate(bench, 1))
        bench.stop_all()
    figures = "{:,.0f} and {:,.0f}".format(*map(statistics.median, rates.values()))
    yield "receipts a second, one producer without and with `top`", figures
    bench.clear()


def receipt_rate(bench, producers, **options):
    """Returns receipts a second, where each producer waits for a receipt before its next line."""
    command = "bark produce t --receipts"
    started = [bench.start(command, stdin=PIPE, stdout=PIPE, **options) for _ in range(producers)]
    by_output = {process.stdout.fileno(): process for process in started}
    poller = select.epoll()
    for process in started:
        process.stdin.write(b"warm\n")
        read_some(process)
        poller.register(process.stdout, select.EPOLLIN)
    line = b"x" * 99 + b"\n"
    for process in started:
        process.stdin.write(line)
    count = 0
    start = time.perf_counter()
    while time.perf_counter() - start < 3:
        for descriptor, _ in poller.poll(60):
            count += os.read(descriptor, 4096).count(b"\n")
            by_output[descriptor].stdin.write(line)
    rate = count / (time.perf_counter() - start)
    for process in started:
        read_some(process)
        bench.stop(process)
    return rate


def receipts(bench):
    shim = Path(__file__).with_name("slow_sync.cpp")
    bench.shell(f"g++ -shared -fPIC -o slow_sync.so '{shim}'")
    slow = {"LD_PRELOAD": str(Path("slow_sync.so").resolve())}
    for suffix, env in (("", None), (", syncs 5 ms slower", slow)):
        few, many = (receipt_rate(bench, producers, env=env) for producers in (6, 64))
        yield f"receipts a second, 6 and 64 producers{suffix}", f"{few:,.0f} and {many:,.0f}"
        bench.clear()

    rates = [receipt_rate(bench, 1)]
    for followers in (20, 200):
        bench.clear()
        bench.shell("mkdir copy && bark produce t -v first")
        outputs = [Path(f"copy/{number}") for number in range(followers)]
        for output in outputs:
            with output.open("wb") as file:
                bench.start("bark tail -f t", stdout=file)
        wait_for_copies(bench, outputs)
        rates.append(receipt_rate(bench, 1))
        wait_for_copies(bench, outputs)
    bench.clear()
    figures = "{:,.0f}, {:,.0f} and {:,.0f}".format(*rates)
    yield "receipts a second, one producer with 0, 20 and 200 followers", figures


def wait_for_copies(bench, outputs):
    expected = bench.shell("bark replay t")
    wait_until(lambda: all(path.read_bytes() == expected for path in outputs), "every follower")


def memory(bench):
    lines = data.json_lines(bench)
    for partitions, label in ((1, "1 partition"), (1000, "1,000 partitions")):
        bench.shell(f"bark topic create t -p {partitions}")
        peaks = [bench.peak_memory(f"bark {job}") for job in (f"produce t {lines}", "replay t")]
        yield f"peak memory of `produce` and `replay`, {label}", " and ".join(peaks)
        bench.clear()

    keys = bench.scaled(20_000_000)
    # Every hundredth key occurs twice, so that compaction has something to rewrite.
    bench.shell(f"{{ seq 1 100 {keys}; seq {keys}; }} | sed 's/$/:v/' | bark produce t -K:")
    start = time.perf_counter()
    peak = bench.peak_memory("bark compact t --memory 64m")
    figures = f"{peak}, in {duration(time.perf_counter() - start)}"
    bench.expect_same("bark replay t --count", f"echo {keys}")
    yield "peak memory of `compact --memory 64m`, 20 million keys", figures
    bench.clear()

    partitions = bench.scaled(100)
    bench.shell(f"bark topic create t -p {partitions} && head -c 16M /dev/zero | tr '\\0' x >huge")
    bench.shell(f"seq 0 {partitions - 1} | xargs -I % bark produce t -p % huge")
    jobs = ("tail t -n 1", "replay t", "consume t -g g")
    peaks = [bench.peak_memory(f"bark {job}") for job in jobs]
    name = "peak memory of `tail`, `replay` and `consume`, 100 partitions of one 16 MiB record"
    yield name, "{}, {} and {}".format(*peaks)
