"""Ground truth: programs measure their own time, and log it to the file named by TRUTH_FILE."""

import os
import sys
import time

# Longer than a sampling interval, and than a step of Windows' clock. A leap must not change which
# lines and branches run, since a test compares their coverage.
LEAP_S = 0.025


def emptied_environment():
    """No variable but those that the tests themselves rely on."""
    kept = ("TRUTH_FILE", "ASAN_OPTIONS", "UBSAN_OPTIONS")
    return {name: os.environ[name] for name in kept if name in os.environ}


def record(name, seconds):
    path = os.environ.get("TRUTH_FILE")
    if path:
        # On Windows two processes that append to one file can overwrite each other.
        with open(path.replace("{pid}", str(os.getpid())), "a", encoding="utf-8") as log:
            log.write(f"{name} {seconds:.6f}\n")


def spin(seconds):
    """Uses at least this much of the thread's CPU time, and returns how much.

    On a virtual machine the clock leaps when the host stalls the core. To stop at once would put
    each such leap after the last sample, where a sampler without timers cannot place it.
    """
    start = now = time.thread_time()
    end = start + seconds
    while now < end:
        for _ in range(5000):
            pass
        before, now = now, time.thread_time()
        end = max(end, now + LEAP_S) if now - before > LEAP_S else end
    return now - start


def burn(seconds, names=None):
    """Spins, and logs the CPU time under each name, by default that of the calling function.

    The logging is the caller's time too, and is itself logged if the clock leaps during it.
    """
    names = [sys._getframe(1).f_code.co_name] if names is None else names
    logged = start = time.thread_time()
    spin(seconds)
    while (now := time.thread_time()) - logged > LEAP_S or logged == start:
        for name in names:
            record(name, now - logged)
        logged = now


def hot_spot(seconds=0.2):
    burn(seconds)
