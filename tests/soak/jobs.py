"""Short runs of `produce --atomic` and `produce --once`, which are killed at random moments."""

import subprocess
import sys

RUNNING = 4
RECORDS = 40


class Job:
    def __init__(self, name, words):
        self.name = name
        self.words = words
        self.values = [f"{name}:{index}" for index in range(RECORDS)]
        self.process = None
        self.kill_at = 0
        self.is_acknowledged = False


class Jobs:
    """A job with --once is run again until it succeeds. One with only --atomic is not."""

    def __init__(self, bark, errors, random):
        self.bark = bark
        self.errors = errors
        self.random = random
        self.all = []
        self.running = []
        self.kills = 0

    def launch(self, job, elapsed):
        words = [self.bark, "produce", "t", "--batch-size", "100", *job.words]
        with self.errors.open("a") as errors:
            job.process = subprocess.Popen(words, stdin=subprocess.PIPE, stderr=errors, text=True)
        job.process.stdin.write("\n".join(job.values) + "\n")
        job.process.stdin.close()
        job.kill_at = elapsed + self.random.expovariate(10)
        self.running.append(job)

    def add(self, elapsed):
        name = f"job{len(self.all)}"
        once = ["--once", name]
        words = self.random.choice([["--atomic"], once, [*once, "-p", "1"], [*once, "--atomic"]])
        self.all.append(Job(name, words))
        self.launch(self.all[-1], elapsed)

    def reap(self, job, elapsed):
        self.running.remove(job)
        status = job.process.wait()
        job.is_acknowledged = status == 0
        if status > 0:
            sys.exit(f"{job.name} ended with {status}")
        if status < 0:
            self.kills += 1
            if "--once" in job.words:
                self.launch(job, elapsed)

    def step(self, elapsed):
        for job in list(self.running):
            if elapsed > job.kill_at:
                job.process.kill()
            if job.process.poll() is not None:
                self.reap(job, elapsed)
        if len(self.running) < RUNNING:
            self.add(elapsed)

    def finish(self):
        while self.running:
            self.reap(self.running[0], 0)
        subprocess.run([self.bark, "cleanup"], check=True, stdout=subprocess.DEVNULL)

    def kill(self):
        for job in self.running:
            job.process.kill()
            job.process.wait()

    def history(self):
        for job in self.all:
            yield from (f"sent {job.name} {value}" for value in job.values)
            if "--atomic" in job.words:
                yield f"atomic {RECORDS} {' '.join(job.values)}"
            if job.is_acknowledged:
                yield from (f"acknowledged {value}" for value in job.values)
