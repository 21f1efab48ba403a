"""Times Bark beside its references, in one run, and prints the results as Markdown."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import chart
import growth
import live
import peers
import scaling
import throughput
from bench import Bench

SECTIONS = {
    "files": throughput.against_files,
    "queries": throughput.queries,
    "upkeep": throughput.upkeep,
    "groups": live.groups,
    "crowds": live.crowds,
    "growth": growth.growth,
    "scaling": scaling.scaling,
    "peers": peers.against_peers,
}


def describe_machine(scratch):
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    filesystem = os.popen(f"findmnt --noheadings --output FSTYPE --target '{scratch}'").read()
    return (
        f"{len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else platform.machine()}, "
        f"{memory:.0f} GiB of memory, {filesystem.strip()}, warm cache"
    )


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--runs", type=int, default=5, help="of each quick job (default 5)")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the data, for a trial")
    parser.add_argument("--dir", default="/var/tmp", help="on the disk to measure; needs 12 GB")
    parser.add_argument("--chart", type=Path, help="draw the peers' times into this SVG file")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")

    picture = options.chart and options.chart.resolve()  # before the working folder changes
    with tempfile.TemporaryDirectory(prefix="bark-bench-", dir=options.dir) as scratch:
        bench = Bench(
            Path(os.environ["BARK"]).resolve(), Path(scratch), options.runs, options.scale
        )
        print(f"Machine: {describe_machine(scratch)}. Scale: {options.scale:g}.")
        try:
            for name in options.sections or SECTIONS:
                SECTIONS[name](bench)
                bench.clear()
        finally:
            bench.stop_all()
    if picture:
        picture.write_text(chart.draw(bench.charted))
    print(f"\n{bench.missed} of {bench.targets} targets missed.")


if __name__ == "__main__":
    sys.exit(main())
