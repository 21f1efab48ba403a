"""Append and read back, beside Kafka, Redis Streams and SQLite, each tuned as its users would."""

import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import data
from bench import Job, code
from live import wait_until

BROKER = Path(__file__).parent.parent / "kafka" / "broker.bash"
# With the guarantees of Bark's own client: idempotent appends, and CRCs checked.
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
    """Gives the start of a shell command, after which $KAFKA_BROKERS and the jars are at hand."""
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
    """`read` must give the input back. For a slow peer, that check is the one timed run."""
    (appending,) = bench.time(append, runs=runs)
    (reading,) = bench.time(f"{read} | cksum", runs=1)
    if reading.output != bench.shell(f"cksum <{lines}"):
        raise SystemExit(f"this does not give {lines} back: {read}")
    if runs > 1:
        (reading,) = bench.time(f"{read} | wc -l", runs=runs)
    return appending, reading


def with_redis(bench, lines):
    # Making the protocol's bytes is not timed.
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
    # Each run has a new topic, which is made before the clock starts.
    new_topic = "echo t$RANDOM$RANDOM >topic; bark produce -b $KAFKA_BROKERS $(<topic) </dev/null"
    here = f"{prefix}topic=$(<topic); "
    for name, (append, read) in clients.items():
        times = 1 if "console" in name else runs
        yield (
            name,
            time_pair(bench, Job(here + append, prefix + new_topic), here + read, lines, times),
        )


def measure(bench, prefix, lines, kafka_runs):
    fresh = "rm -rf log copy"
    dd = f"dd if={lines} of=copy bs=1M conv=fdatasync status=none"
    results = {
        "Bark": time_pair(
            bench, Job(f"bark produce t {lines}", fresh), "bark replay t", lines, bench.runs
        ),
        "a plain file": time_pair(bench, Job(dd, fresh), "cat copy", lines, bench.runs),
        **dict(on_kafka(bench, prefix, lines, kafka_runs)),
        "Redis Streams": with_redis(bench, lines),
        "SQLite": with_sqlite(bench, lines),
    }
    bench.clear()
    return results


DURABILITY = {
    "Bark": "synced",
    "a plain file": "synced; no checksums, no offsets",
    "kcat and Kafka": "not synced",
    "Bark -b and Kafka": "not synced",
    "Kafka's console tools": "not synced",
    "Redis Streams": "synced each second",
    "SQLite": "synced; one transaction",
}


def against_peers(bench):
    inputs = {
        "5 million JSON lines": data.json_lines(bench),
        "100 MB of a real log": data.real_log(bench),
        "a million records of 10 bytes": data.tiny_records(bench),
        "10,000 records of 10 KiB": data.large_records(bench),
    }
    with kafka(bench) as prefix:
        # The small inputs come first, and warm the broker's compiler for the main one.
        measured = {
            title: measure(bench, prefix, lines, min(bench.runs, 3) if lines == "json" else 1)
            for title, lines in reversed(inputs.items())
        }
    for title in inputs:
        results = measured[title]
        bench.table(
            f"Peers: {title}", "Peer", "Durability", "Append", "Over Bark", "Read", "Over Bark"
        )
        ours = results["Bark"]
        for peer, timings in results.items():
            cells = [
                c
                for took, own in zip(timings, ours, strict=True)
                for c in (took, f"{took.median / own.median:.1f}")
            ]
            bench.row(peer, DURABILITY[peer], *cells)

    title = next(iter(inputs))
    results = measured[title]
    bench.ratio_table("Against tuned kcat with Kafka")
    for index, (verb, command, factor) in enumerate(
        (("Append", "produce", 8), ("Read", "replay", 10))
    ):
        kcat = results["kcat and Kafka"][index]
        bench.ratio(code(command), results["Bark"][index], "kcat", kcat, 1 / factor)
        bench.ratio(code(f"{command} -b"), results["Bark -b and Kafka"][index], "kcat", kcat, 1)
        bench.charted[f"{verb} {title}"] = {
            peer: pair[index].median for peer, pair in results.items()
        }
