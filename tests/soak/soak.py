"""Runs producers and followers on one topic under random KILL, STOP and CONT, then checks
their history against the log. $BARK is the program, with tests/check_history beside it."""

import argparse
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from jobs import Jobs

BARK = Path(os.environ.get("BARK", "build/bark")).resolve()
ENTRY = r"%p %o %s\n"
KILLS_PER_SECOND = 10
STOPS_PER_SECOND = 5
TICK = 0.004


class Actor:
    """One process, whose stdout goes to a file of its name."""

    def __init__(self, folder, name, words):
        self.name = name
        self.output = folder / name
        self.sent = 0
        self.resume_at = None
        with self.output.open("w") as out, (folder / "stderr").open("a") as errors:
            self.process = subprocess.Popen(
                [BARK, *words], stdin=subprocess.PIPE, stdout=out, stderr=errors
            )
        os.set_blocking(self.process.stdin.fileno(), False)

    def value(self, index):
        # Now and then a value of several pages, so that a kill can tear its write.
        return f"{self.name}:{index}" + ("." * 3000 if index % 97 == 50 else "")

    def feed(self, count):
        for _ in range(count):
            try:
                os.write(self.process.stdin.fileno(), f"{self.value(self.sent)}\n".encode())
            except (BlockingIOError, BrokenPipeError):
                return
            self.sent += 1

    def lines(self):
        """Less a last one that a kill has cut short."""
        return self.output.read_text().split("\n")[:-1]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


class Soak:
    def __init__(self, folder, options):
        self.folder = folder
        self.random = random.Random(options.seed)
        self.counts = Counter()
        self.everyone = []
        self.producers = []
        self.followers = []
        self.verifier = None
        self.jobs = Jobs(BARK, folder / "stderr", self.random)

    def start(self, kind):
        if kind == "producer":
            codec = self.random.choice(["none", "none", "lz4", "zstd"])
            words = ["produce", "t", "--receipts", "-z", codec]
        elif kind == "follower":
            words = ["consume", "t", "-f", "--from", "-20", "--format", ENTRY]
        else:
            words = ["inspect", "t", "--verify"]
        self.everyone.append(Actor(self.folder, f"{kind}{len(self.everyone)}", words))
        return self.everyone[-1]

    def disturb(self, elapsed):
        kind, actors = "producer", self.producers
        if self.random.random() < 0.1:
            kind, actors = "follower", self.followers
        index = self.random.randrange(len(actors))
        actor = actors[index]
        if actor.process.poll() is not None:
            sys.exit(f"{actor.name} ended by itself, with {actor.process.returncode}")
        # A signal just after some input is likely to find the producer at work.
        if kind == "producer":
            actor.feed(self.random.randint(1, 20))
        time.sleep(self.random.uniform(0, TICK))
        if self.counts["kills"] < elapsed * KILLS_PER_SECOND:
            actor.kill()
            actors[index] = self.start(kind)
            self.counts["kills"] += 1
        elif self.counts["stops"] < elapsed * STOPS_PER_SECOND and actor.resume_at is None:
            actor.process.send_signal(signal.SIGSTOP)
            actor.resume_at = elapsed + self.random.uniform(0, 0.3)
            self.counts["stops"] += 1

    def resume(self, elapsed):
        for actor in self.producers + self.followers:
            if actor.resume_at is not None and actor.resume_at <= elapsed:
                actor.process.send_signal(signal.SIGCONT)
                actor.resume_at = None

    def verify(self):
        if self.verifier is not None and self.verifier.process.wait() != 0:
            sys.exit("\n".join(["verify failed:", *self.verifier.lines()]))
        if self.verifier is not None:
            self.verifier.kill()
            self.counts["verifications"] += 1
        self.verifier = self.start("verifier")

    def run(self, options):
        create = [BARK, "topic", "create", "t", "-p", "4", "-c", "segment.bytes=256k"]
        subprocess.run(create, check=True)
        self.producers = [self.start("producer") for _ in range(options.producers)]
        self.followers = [self.start("follower") for _ in range(4)]
        self.verify()
        began = time.monotonic()
        while (elapsed := time.monotonic() - began) < options.duration:
            self.disturb(elapsed)
            self.resume(elapsed)
            self.jobs.step(elapsed)
            due = elapsed > self.counts["verifications"] + 1
            if due and self.verifier.process.poll() is not None:
                self.verify()
        self.resume(float("inf"))
        self.jobs.finish()
        for actor in self.producers:
            actor.process.stdin.close()
        for actor in self.producers:
            if actor.process.wait() != 0 or len(actor.lines()) != actor.sent:
                sys.exit(f"{actor.name} did not store all of its input")
        self.verify()
        self.verify()

    def history(self):
        yield from self.jobs.history()
        for actor in self.everyone:
            if actor.name.startswith("producer"):
                yield from (f"sent {actor.name} {actor.value(i)}" for i in range(actor.sent))
                yield from (f"receipt {at} {actor.value(i)}" for i, at in enumerate(actor.lines()))
        for actor in self.everyone:
            if actor.name.startswith("follower"):
                yield from (f"read {actor.name} {line}" for line in actor.lines())
        replay = [BARK, "replay", "t", "--format", ENTRY]
        log = subprocess.check_output(replay, text=True)
        yield from (f"log {line}" for line in log.splitlines())

    def check(self):
        with (self.folder / "history").open("w+") as file:
            for line in self.history():
                self.counts[line.partition(" ")[0]] += 1
                print(line, file=file)
            file.seek(0)
            checker = subprocess.run([BARK.parent / "tests/check_history"], stdin=file, check=False)
        if checker.returncode != 0 or self.counts["receipt"] == 0:
            sys.exit("the history does not fit the log")


def seconds(text):
    match = re.fullmatch(r"(\d+)([smh]?)", text)
    if not match:
        raise argparse.ArgumentTypeError("give a duration such as 30s, 10m or 1h")
    return int(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def main():
    parser = argparse.ArgumentParser(prog="tests/run --soak", description=__doc__)
    parser.add_argument("duration", nargs="?", type=seconds, default="10m")
    parser.add_argument("--producers", type=int, default=64)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9))
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="bark-soak-"))
    os.environ["BARK_DIR"] = str(folder / "log")
    print(f"seed {options.seed}; after a failure, all is kept in {folder}", flush=True)
    soak = Soak(folder, options)
    try:
        soak.run(options)
    finally:
        soak.jobs.kill()
        for actor in soak.everyone:
            actor.kill()
    soak.check()
    counts = soak.counts
    print(
        f"passed: {options.duration} s, {options.producers} producers, {counts['kills']} kills, "
        f"{len(soak.jobs.all)} exactly-once jobs with {soak.jobs.kills} kills, "
        f"{counts['stops']} stops, {counts['verifications']} verifications; records: "
        f"{counts['sent']} sent, {counts['receipt']} acknowledged, {counts['log']} in the log, "
        f"{counts['read']} followed"
    )
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
