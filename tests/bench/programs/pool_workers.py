"""Works in the parent, then in a pool of forked workers. Usage: pool_workers.py SCALE

Prints the CPU seconds that each function took, summed over processes.
"""

import json
import multiprocessing
import sys
import time
from collections.abc import Callable

WORKERS = 2
TASKS = 8
STEPS = 1_800_000


def parent_job(steps: int) -> None:
    for number in range(8 * steps):
        number *= number


def small_task(steps: int) -> None:
    for number in range(steps):
        number *= number


def large_task(steps: int) -> None:
    for number in range(2 * steps):
        number *= number


def measure(job: Callable[[int], None], steps: int) -> float:
    start = time.thread_time()
    job(steps)
    return time.thread_time() - start


def main(scale: float) -> None:
    steps = round(STEPS * scale)
    known = {"parent_job": measure(parent_job, steps)}
    with multiprocessing.get_context("fork").Pool(WORKERS) as pool:
        for task in (small_task, large_task):
            known[task.__name__] = sum(pool.starmap(measure, [(task, steps)] * TASKS))
    print("RESULT", json.dumps(known))


if __name__ == "__main__":
    main(float(sys.argv[1]))
