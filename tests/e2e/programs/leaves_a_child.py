"""Starts a child that shares only stdin, and ends. The child works once stdin is closed."""

import subprocess
import sys

from _truth import hot_spot

if sys.argv[1:] == ["child"]:
    print(flush=True)
    sys.stdin.read()
    hot_spot()
else:
    command = [sys.executable, __file__, "child"]
    if sys.argv[1:] == ["behind-shell"]:  # No Python runs until stdin is closed.
        command = ["sh", "-c", 'echo; cat; "$@" >/dev/null; :', "sh", *command]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    child.stdout.readline()
    hot_spot(0.05)
