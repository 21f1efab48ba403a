"""Usage: complete_in_shell.py SHELL SCRIPT LINE...

Starts a real, interactive shell with the completion SCRIPT loaded. For each LINE it types the line,
a tab and an X, and prints the arguments that the shell then runs it with, between spaces.
"""

import os
import pty
import re
import shlex
import sys
from pathlib import Path

shell, script, *lines = sys.argv[1:]
source = shlex.quote(script)
folder = shlex.quote(str(Path(script).parent))
command, setup = {
    "bash": (["bash", "--norc", "--noprofile"], f"source {source}"),
    "zsh": (["zsh", "-f"], f"bindkey -e; fpath=({folder} $fpath); autoload compinit; compinit -uD"),
    "fish": (["fish", "--no-config"], f"set fish_autosuggestion_enabled 0; source {source}"),
}[shell]

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(command[0], command)


def answer_to(keys):
    """Types the keys and Enter, and returns what is then printed between BEGIN< and >END."""
    os.write(terminal, f"{keys}\r".encode())
    shown = ""
    while not (found := re.search(r"BEGIN< (.*?) >END", shown)):
        shown += os.read(terminal, 65536).decode(errors="replace")
    return found[1]


try:
    answer_to(f"{setup}; echo BEGIN'<' ready '>'END")
    for line in lines:
        # Ctrl-A goes back to the start of the line, to make all of it the arguments of echo.
        print(answer_to(f"{line}\tX '>'END\x01echo BEGIN'<' "))
finally:
    os.close(terminal)
    os.waitpid(pid, 0)
