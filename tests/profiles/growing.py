"""growing.py SECONDS BYTES: one function stays the same between two runs, and one changes."""

import sys
import time


def steady():
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        sum(range(9999))


def changing(seconds, size):
    global held
    end = time.thread_time() + seconds
    held = bytearray(b"x") * size
    while time.thread_time() < end:
        sum(range(9999))


steady()
changing(float(sys.argv[1]), int(sys.argv[2]))
