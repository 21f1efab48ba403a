"""The table of appends and reads: Bark, a plain file, Kafka, Redis Streams and SQLite."""

import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import data
from bench import Job, duration
from live import wait_until

BROKER = Path(__file__).parent.parent / "kafka" / "broker.bash"
# kcat gets the guarantees of Bark's own client: idempotent appends, and checked CRCs.
KCAT_PRODUCE = (
    "-X enable.idempotence=true -X acks=all -X linger.ms=50 -X batch.num.messages=100000 "
    "-X queue.buffering.max.messages=1000000"
)
KCAT_CONSUME = (
    "-X check.crcs=true -X fetch.wait.max.ms=5 -X queued.min.messages=10000000 "
    "-X queued.max.messages.kbytes=2097151"
)
JAVA = 'java -Xmx1g -cp "$KAFKA_LIBS/*" org.apache.kafka.tools.'


@contextmanager
def kafka(bench):
    """Starts a broker, and yields a shell prefix that sets $KAFKA_BROKERS and $KAFKA_LIBS."""
    source = f"source '{BROKER}'; "
    start = (
        "kafka_gather; KAFKA_JAVA_OPTIONS=-Xmx1g kafka_start kafka log.segment.delete.delay.ms=0"
    )
    try:
        brokers = bench.shell(f'{source}{start} >&2; echo "$KAFKA_BROKERS"').decode().strip()
        yield f"{source}KAFKA_BROKERS={brokers}; "
    finally:
        bench.shell(f"{source}KAFKA_FOLDER=kafka kafka_stop KILL; rm -rf kafka")


@contextmanager
def redis(bench):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = "--save '' --appendonly yes --appendfsync everysec --auto-aof-rewrite-percentage 0"
    server = bench.start(
        f"redis-server --bind 127.0.0.1 --port {port} {options}", stdout=subprocess.DEVNULL
    )
    client = f"redis-cli -h 127.0.0.1 -p {port}"
    try:
        wait_until(lambda: b"PONG" in bench.shell(f"{client} ping 2>&1 || true"), "Redis")
        yield client
    finally:
        bench.stop(server)
        bench.shell("rm -rf appendonlydir resp")


def time_pair(bench, append, read, lines, runs):
    """Checks that `read` returns the input. With one run, that check is also the timed read."""
    (appending,) = bench.time(append, runs=runs)
    (reading,) = bench.time(f"{read} | cksum", runs=1)
    if reading.output != bench.shell(f"cksum <{lines}"):
        raise SystemExit(f"this does not return {lines}: {read}")
    if runs > 1:
        (reading,) = bench.time(f"{read} | wc -l", runs=runs)
    return appending, reading


def with_redis(bench, lines):
    # Encoding the input in Redis's protocol is not timed.
    xadd = (
        r'printf "*5\r\n$4\r\nXADD\r\n$1\r\nt\r\n$%d\r\n%d-1\r\n$1\r\nv\r\n$%d\r\n%s\r\n", '
        "length(NR) + 2, NR, length($0), $0"
    )
    bench.shell(f"awk '{{ {xadd} }}' {lines} >resp")
    count = int(bench.shell(f"wc -l <{lines}"))
    pages = f"""seq 1 10000 {count} | awk '{{ print "XRANGE t", $1, $1 + 9999 }}'"""
    with redis(bench) as client:
        read = f"{pages} | {client} --raw | awk 'NR % 3 == 0'"
        return time_pair(bench, Job(f"{client} --pipe <resp >/dev/null"), read, lines, 1)


def with_sqlite(bench, lines):
    create = "rm -f db* && sqlite3 db 'pragma page_size=65536' 'create table t(value text)'"
    by_lines = r"'.mode ascii' '.separator \037 \n'"
    load = f"sqlite3 db 'pragma synchronous=full' {by_lines} '.import {lines} t'"
    timings = time_pair(bench, Job(load, create), "sqlite3 db 'select value from t'", lines, 1)
    bench.shell("rm -f db*")
    return timings


def on_kafka(bench, prefix, lines, runs):
    count = int(bench.shell(f"wc -l <{lines}"))
    server = "--bootstrap-server $KAFKA_BROKERS"
    clients = {
        "kcat and Kafka": (
            f"kcat -b $KAFKA_BROKERS -P -t $topic {KCAT_PRODUCE} -l {lines}",
            f"kcat -b $KAFKA_BROKERS -C -t $topic -q -c {count} {KCAT_CONSUME}",
        ),
        "Bark -b and Kafka": (
            f"bark produce -b $KAFKA_BROKERS $topic {lines}",
            "bark replay -b $KAFKA_BROKERS $topic",
        ),
        "Kafka's console tools": (
            f"{JAVA}ConsoleProducer {server} --topic $topic "
            f"--batch-size 1000000 --timeout 5 <{lines} >/dev/null 2>&1",
            f"{JAVA}consumer.ConsoleConsumer {server} --topic $topic "
            f"--partition 0 --offset 0 --max-messages {count} 2>/dev/null",
        ),
    }
    # Each run has a new topic, which is created before the clock starts.
    new_topic = "echo t$RANDOM$RANDOM >topic; bark produce -b $KAFKA_BROKERS $(<topic) </dev/null"
    here = f"{prefix}topic=$(<topic); "
    for name, (append, read) in clients.items():
        times = 1 if "console" in name else runs
        yield (
            name,
            time_pair(bench, Job(here + append, prefix + new_topic), here + read, lines, times),
        )


def with_bark_and_file(bench, lines):
    """Alternates between Bark and a plain file, because their times are close."""
    dd = f"dd if={lines} of=copy bs=1M conv=fdatasync status=none"
    appends = bench.time(Job(f"bark produce t {lines}", "rm -rf log"), Job(dd, "rm -f copy"))
    bench.expect_same("bark replay t", f"cat {lines}")
    reads = bench.time("bark replay t | wc -l", "cat copy | wc -l")
    return zip(("Bark", "a plain file"), zip(appends, reads, strict=True), strict=True)


def measure(bench, prefix, lines, kafka_runs):
    results = {
        **dict(with_bark_and_file(bench, lines)),
        **dict(on_kafka(bench, prefix, lines, kafka_runs)),
        "Redis Streams": with_redis(bench, lines),
        "SQLite": with_sqlite(bench, lines),
    }
    bench.clear()
    return results


DURABILITY = {
    "Bark": "synced",
    "a plain file": "synced",
    "kcat and Kafka": "not synced",
    "Bark -b and Kafka": "not synced",
    "Kafka's console tools": "not synced",
    "Redis Streams": "synced each second",
    "SQLite": "synced",
}


def table(bench):
    inputs = {
        "5 million JSON lines": data.json_lines(bench),
        "100 MB of a real log": data.real_log(bench),
        "1 million × 10 bytes": data.tiny_records(bench),
        "10,000 × 10 KiB": data.large_records(bench),
    }
    with kafka(bench) as prefix:
        # The small inputs come first, and warm up the broker's JIT compiler for the main input.
        measured = {
            title: measure(bench, prefix, lines, min(bench.runs, 3) if lines == "json" else 1)
            for title, lines in reversed(inputs.items())
        }
    yield "Append / read", "Durability", *inputs
    for peer, durability in DURABILITY.items():
        pairs = (measured[title][peer] for title in inputs)
        yield peer, durability, *(" / ".join(duration(t.median) for t in pair) for pair in pairs)

    title = next(iter(inputs))
    for index, verb in enumerate(("Append", "Read")):
        bench.charted[f"{verb} {title}"] = {
            peer: pair[index].median for peer, pair in measured[title].items()
        }
