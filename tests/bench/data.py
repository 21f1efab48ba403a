"""Each function writes one input file into the scratch folder, and returns the file's name."""

from pathlib import Path

JSON_LINES = 5_000_000
FIRST_MS = 1767225600000

# The lines have 100,000 users and timestamps 1 ms apart. A tenth of the actions are "pay".
JSON_PROGRAM = r"""
BEGIN {
  srand(1)
  split("view view view view click click click cart search pay", actions, " ")
  for (i = 0; i < lines; i++) {
    printf "{\"id\":%d,\"user\":\"user-%d\",", i, rand() * 100000
    printf "\"action\":\"%s\",\"cents\":%d,", actions[int(rand() * 10) + 1], rand() * 100000
    printf "\"ts\":%.0f,\"page\":\"/p/%d\"}\n", first + i, rand() * 100000
  }
}
"""


def made(bench, name, command):
    if not Path(name).exists():
        bench.shell(f"{command} >{name} && sync")
    return name


def json_lines(bench):
    lines = bench.scaled(JSON_LINES)
    return made(bench, "json", f"awk -v lines={lines} -v first={FIRST_MS} '{JSON_PROGRAM}'")


def log_lines(bench):
    """Writes lines of about 100 bytes as log4j does, 100 in each second."""
    program = r"""BEGIN { for (i = 0; i < lines; i++) {
      s = int(i / 100)
      printf "2026-01-01 %02d:%02d:%02d,%03d ", s / 3600 % 24, s / 60 % 60, s % 60, i % 100 * 10
      printf "INFO [worker-%d] org.example.shop.Checkout: request %d was served\n", i % 16, i
    } }"""
    return made(bench, "log4j", f"awk -v lines={bench.scaled(JSON_LINES)} '{program}'")


def csv_rows(bench):
    rows = bench.scaled(JSON_LINES // 5)
    return made(bench, "csv", f"head -n {rows} {json_lines(bench)} | mlr --ijsonl --ocsv cat")


def real_log(bench):
    """Writes the package manager's log, repeated to 100 MB."""
    text = Path("/var/log/dpkg.log").read_bytes()
    if not text:
        raise SystemExit("/var/log/dpkg.log is empty")
    Path("real").write_bytes(text * max(bench.scaled(100_000_000) // len(text), 1))
    return "real"


def tiny_records(bench):
    return made(bench, "tiny", f"seq 1000000000 {10**9 + bench.scaled(1_000_000) - 1}")


def large_records(bench):
    size = bench.scaled(10_000) * 7680
    return made(bench, "large", f"head -c {size} /dev/urandom | base64 -w 10240")
