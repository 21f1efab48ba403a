"""read_from_socket.py LINES COMMAND...: gives the command a Unix socket as stdout, as ksh93 and
Node do. Prints LINES lines of it, and closes it once more has come or the command has ended."""

import socket
import subprocess
import sys

ours, theirs = socket.socketpair()
child = subprocess.Popen(sys.argv[2:], stdout=theirs)
theirs.close()
with ours.makefile("rb", buffering=0) as stream:
    for _ in range(int(sys.argv[1])):
        sys.stdout.buffer.write(stream.readline())
ours.recv(1, socket.MSG_PEEK)
ours.close()
sys.exit(child.wait())
