"""Ground truth: programs measure their own time, and log it to the file named by TRUTH_FILE.

A test may set how much they work, through WORK_PIECE_S and WORK_SCALE (see work.py).
"""

import os
import sys
import time

# A step of the CPU clock that is longer than this is a stall of the host. It is longer than a
# sampling interval, and than a step of Windows' clock. A stall must not change which lines and
# branches run, since a test compares their coverage.
STALL_S = 0.025
# A piece of work that is shorter than this is brief on purpose, and keeps its length.
BRIEF_S = 0.05


def emptied_environment():
    """No variable but those that the tests themselves rely on."""
    kept = ("TRUTH_FILE", "WORK_PIECE_S", "WORK_SCALE", "ASAN_OPTIONS", "UBSAN_OPTIONS")
    return {name: os.environ[name] for name in kept if name in os.environ}


def piece_s(seconds):
    """The length of a piece of work: `seconds`, unless the test has chosen another."""
    return seconds if seconds < BRIEF_S else float(os.environ.get("WORK_PIECE_S", seconds))


def scaled(count):
    """The number of brief pieces of work: `count`, unless the test wants more or fewer."""
    return round(count * float(os.environ.get("WORK_SCALE", 1)))


def record(name, seconds):
    path = os.environ.get("TRUTH_FILE")
    if path:
        # On Windows two processes that append to one file can overwrite each other.
        with open(path.replace("{pid}", str(os.getpid())), "a", encoding="utf-8") as log:
            log.write(f"{name} {seconds:.6f} {os.getpid()}\n")


def spin(seconds):
    """Uses at least this much of the thread's CPU time, and returns how much.

    When the host of a virtual machine stalls the core, the kernel may count that as CPU time. The
    work goes on for a while after such a stall, so that a sample follows it.
    """
    start = now = time.thread_time()
    end = start + seconds
    while now < end:
        for _ in range(5000):
            pass
        before, now = now, time.thread_time()
        end = max(end, now + STALL_S) if now - before > STALL_S else end
    return now - start


def burn(seconds, names=None):
    """Spins for one piece, and logs the CPU time under each name, by default the caller's.

    The logging is the caller's time too, and is itself logged if the host stalls the core then.
    """
    names = [sys._getframe(1).f_code.co_name] if names is None else names
    logged = start = time.thread_time()
    spin(piece_s(seconds))
    while (now := time.thread_time()) - logged > STALL_S or logged == start:
        for name in names:
            record(name, now - logged)
        logged = now


def hot_spot(seconds=0.2):
    burn(seconds)
