"""Runs and times commands in a scratch folder, and prints rows of results."""

import os
import shlex
import shutil
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass


@dataclass
class Job:
    """A bash command, with another that runs untimed before each of its runs."""

    command: str
    before: str = ""


@dataclass
class Timing:
    seconds: list
    output: bytes = b""

    @property
    def median(self):
        return statistics.median(self.seconds)

    def best(self):
        return Timing([min(self.seconds)])

    def __str__(self):
        if len(self.seconds) == 1:
            return duration(self.median)
        low, _, high = statistics.quantiles(self.seconds, method="inclusive")
        return f"{duration(self.median)} ±{(high - low) / 2 / self.median:.0%}"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def code(text):
    return "`" + text.replace("|", "\\|") + "`"


class Bench:
    def __init__(self, bark, scratch, runs, scale):
        self.runs = runs
        self.scale = scale
        self.targets = 0
        self.missed = 0
        self.charted = {}
        self.started = []
        os.chdir(scratch)
        os.environ.update(
            PATH=f"{bark.parent}:{os.environ['PATH']}", BARK_DIR=str(scratch / "log"), LC_ALL="C"
        )

    def scaled(self, count):
        return max(int(count * self.scale), 1)

    def shell(self, command):
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", command],
            check=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        ).stdout

    def clear(self):
        self.stop_all()
        self.shell("rm -rf log copy && sync")

    def start(self, command, **options):
        """Starts a process in a group of its own, which stop_all() ends."""
        process = subprocess.Popen(
            shlex.split(command), start_new_session=True, bufsize=0, **options
        )
        self.started.append(process)
        return process

    def stop(self, process, how=signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, how)
        process.wait()
        for stream in filter(None, (process.stdin, process.stdout)):
            stream.close()
        self.started.remove(process)

    def stop_all(self):
        for process in list(self.started):
            self.stop(process, signal.SIGTERM)

    def time(self, *jobs, runs=None, agree=True):
        """Runs the jobs in turn, so that a slow spell of the machine falls on all of them."""
        jobs = [job if isinstance(job, Job) else Job(job) for job in jobs]
        timings = [Timing([]) for _ in jobs]
        for _ in range(runs or self.runs):
            for job, timing in zip(jobs, timings, strict=True):
                if job.before:
                    self.shell(job.before + " && sync")
                start = time.perf_counter()
                timing.output = self.shell(job.command)
                timing.seconds.append(time.perf_counter() - start)
        if agree and len({timing.output for timing in timings}) > 1:
            raise SystemExit(f"the outputs differ: {jobs}: {[t.output[:80] for t in timings]}")
        return timings

    def time_processes(self, *commands, runs=200):
        """For commands so short that a shell's start would hide them."""
        calls = [shlex.split(command) for command in commands]
        programs = [shutil.which(words[0]) for words in calls]
        silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        environment = dict(os.environ)
        timings = [Timing([]) for _ in calls]
        turns = list(zip(programs, calls, timings, strict=True))
        for _ in range(runs):
            turns.reverse()  # the place in a round affects the time
            for program, words, timing in turns:
                start = time.perf_counter()
                child = os.posix_spawn(program, words, environment, file_actions=silence)
                if os.waitpid(child, 0)[1] != 0:
                    raise SystemExit(f"{words} failed")
                timing.seconds.append(time.perf_counter() - start)
        return timings

    def expect_same(self, *commands):
        if len({self.shell(f"{command} | cksum") for command in commands}) > 1:
            raise SystemExit(f"the outputs differ: {commands}")

    def peak_mib(self, command, before="true"):
        self.shell(f"{before} && /usr/bin/time -f %M -o peak {command} >/dev/null")
        return int(self.shell("cat peak")) / 1024

    def table(self, title, *columns):
        print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)

    def row(self, *cells):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)

    def verdict(self, target, met):
        self.targets += 1
        self.missed += not met
        return target if met else f"{target}: **missed**"

    def ratio_table(self, title):
        self.table(title, "Job", "Bark", "Reference", "Its time", "Ratio", "Target")

    def ratio(self, job, ours, reference, theirs, most):
        ratio = ours.median / theirs.median
        self.row(
            job, ours, reference, theirs, f"{ratio:.2f}", self.verdict(f"≤ {most:g}", ratio <= most)
        )

    def figure(self, job, figure, target="", met=True):
        """A row of a ratio table that has no reference."""
        self.row(job, figure, "", "", "", self.verdict(target, met) if target else "")

    def rate(self, job, records, timing, least=None):
        millions = records / timing.median / 1e6
        target = f"≥ {least} M/s" if least else ""
        self.figure(job, f"{timing}, {millions:.2f} M records/s", target, millions >= (least or 0))

    def memory(self, job, mib, most):
        self.figure(f"{job}: peak memory", f"{mib:.0f} MiB", f"≤ {most} MiB", mib <= most)
