"""Children that end in the given way straight after their work. Each prints its pid and time."""

import ctypes
import os
import signal
import sys

from _cases import wait
from _truth import spin

ENDINGS = {
    "exit": sys.exit,
    "_exit": lambda: os._exit(0),
    "exec": lambda: os.execvp("true", ["true"]),
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "crash": lambda: ctypes.string_at(8),
}

for turn in range(7):
    if pid := os.fork():
        wait(pid)
    else:
        # The lengths differ, so that the ends fall on different parts of a sampling interval.
        print(os.getpid(), spin(0.05 + 0.0015 * turn), flush=True)
        ENDINGS[sys.argv[1]]()
