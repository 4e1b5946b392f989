"""Ground truth: programs measure their own time, and log it to the file named by TRUTH_FILE."""

import os
import sys
import time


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
    """Uses at least this much of the thread's CPU time, and returns how much."""
    start = time.thread_time()
    while (used := time.thread_time() - start) < seconds:
        for _ in range(5000):
            pass
    return used


def burn(seconds):
    """Spins, and logs the CPU time under the name of the calling function."""
    record(sys._getframe(1).f_code.co_name, spin(seconds))


def hot_spot(seconds=0.2):
    burn(seconds)
