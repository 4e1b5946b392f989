"""Starts threads, forks and makes code for the given number of seconds.

Prints its resident kibibytes after each round. What it holds itself is bounded.
"""

import gc
import itertools
import os
import sys
import threading
import time
import types
import warnings
from collections.abc import Iterator
from pathlib import Path

THREADS_PER_ROUND = 8
FUNCTIONS_PER_THREAD = 20
# Some versions never free a name, so new functions differ in their first line instead.
NAMES = [f"made_{number}" for number in range(500)]
# Stock 3.14t hands its own lock on new code to a thread that waits for it. If a fork comes before
# that thread wakes, the child hangs at its first new code.
making_code = threading.Lock()


def template(depth: int) -> int:
    return descend(depth)


def descend(depth: int) -> int:
    return descend(depth - 1) if depth else sum(squares(1500))


def squares(count: int) -> Iterator[int]:
    for number in range(count):
        yield number * number


def make_and_run_code(first_serial: int) -> None:
    for serial in range(first_serial, first_serial + FUNCTIONS_PER_THREAD):
        name = NAMES[serial % len(NAMES)]
        with making_code:
            code = template.__code__.replace(co_name=name, co_firstlineno=1 + serial % 1_000_000)
        types.FunctionType(code, globals())(serial % 400)


def fork_and_wait(serial: int) -> None:
    with making_code:
        pid = os.fork()
    if pid == 0:
        thread = threading.Thread(target=make_and_run_code, args=(serial,))
        thread.start()
        thread.join()
        os._exit(0)
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
        print(f"a forked child ended with status {status}", file=sys.stderr, flush=True)
        os._exit(1)


def run_round(serials: Iterator[int]) -> None:
    jobs = [*[make_and_run_code] * THREADS_PER_ROUND, fork_and_wait]
    threads = [threading.Thread(target=job, args=(next(serials),)) for job in jobs]
    for thread in threads:
        thread.start()
    fork_and_wait(next(serials))
    for thread in threads:
        thread.join()
    gc.collect()


def resident_kib() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024


def main() -> None:
    warnings.simplefilter("ignore", DeprecationWarning)  # It forks beside threads on purpose.
    threading.excepthook = lambda _: os.abort()
    serials = itertools.count(step=FUNCTIONS_PER_THREAD)
    end = time.monotonic() + float(sys.argv[1])
    while time.monotonic() < end:
        run_round(serials)
        print(resident_kib(), flush=True)


if __name__ == "__main__":
    main()
