"""Prints its pid, and works in a named thread until its input ends."""

import os
import sys
import threading


def keep_busy():
    while True:
        sum(range(100_000))


threading.Thread(target=keep_busy, name="busy one", daemon=True).start()
print(os.getpid(), flush=True)
sys.stdin.read()
os._exit(0)
