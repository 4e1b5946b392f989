"""Three threads with unequal work share the GIL. Usage: shared_gil.py SCALE

Prints the CPU seconds that each function took.
"""

import json
import sys
import threading
import time
from collections.abc import Callable

STEPS = 8_000_000


def small_job(steps: int) -> None:
    for number in range(steps):
        number *= number


def medium_job(steps: int) -> None:
    for number in range(2 * steps):
        number *= number


def large_job(steps: int) -> None:
    for number in range(4 * steps):
        number *= number


def measure(job: Callable[[int], None], steps: int, known: dict[str, float]) -> None:
    start = time.thread_time()
    job(steps)
    known[job.__name__] = time.thread_time() - start


def main(scale: float) -> None:
    known: dict[str, float] = {}
    threads = [
        threading.Thread(target=measure, args=(job, round(STEPS * scale), known))
        for job in (small_job, medium_job, large_job)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print("RESULT", json.dumps(known))


if __name__ == "__main__":
    main(float(sys.argv[1]))
