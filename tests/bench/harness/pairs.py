"""Runs two process trees at the same time, so that both suffer the same noise.

A virtual core's speed changes by tens of percent within a second. So each tree has one core, and
the two swap cores every few milliseconds. On one shared core the noise would cancel too, but each
run would last twice as long, and whatever a profiler does by the wall clock would count twice.
"""

import contextlib
import itertools
import os
import random
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from harness import kernel
from harness.failures import Failure, MeasurementError, attempt
from harness.streams import FORK, cores

T = TypeVar("T")

TURN_S = 0.01  # On average. A fixed length could fall in step with the kernel's tick.
# Moving takes time from the trees, so those of many threads get longer turns.
TURN_PER_MOVE = 20


def threads_below(pid: int) -> list[int]:
    """Those of the process, and of all its descendants."""
    threads = kernel.threads_of(pid)
    for thread in list(threads):
        for child in kernel.read(f"{pid}/task/{thread}/children").split():
            threads += threads_below(int(child))
    return threads


def move(threads: list[list[int]], places: list[int]) -> None:
    """Takes a thread of each tree in turn, so that neither core is crowded for long."""
    for row in itertools.zip_longest(*threads):
        for thread, core in zip(row, places, strict=True):
            if thread is not None:
                with contextlib.suppress(ProcessLookupError):
                    os.sched_setaffinity(thread, [core])


def swap_until_done(pids: list[int], answers: list[Connection], places: list[int]) -> None:
    threads: list[list[int]] = []
    listed_at_id = None
    turn_s = TURN_S
    while waiting := [answer for answer in answers if not answer.poll()]:
        wait(waiting, turn_s * random.uniform(0.5, 1.5))
        start_s = time.thread_time()
        if (newest_id := kernel.newest_task_id()) != listed_at_id:
            threads = [threads_below(pid) for pid in pids]
            listed_at_id = newest_id
        places.reverse()
        # The tree that moves first finds its new core still taken, so chance picks it.
        order = random.choice((1, -1))
        move(threads[::order], places[::order])
        turn_s = max(TURN_S, TURN_PER_MOVE * (time.thread_time() - start_s))


def run_side(measure: Callable[[], T], core: int, answer: Connection) -> None:
    os.sched_setaffinity(0, [core])
    answer.send(attempt(measure))


def run_pair(first: Callable[[], T], second: Callable[[], T]) -> tuple[T, T]:
    """Calls each in a process of its own. Chance decides which starts first, and where."""
    if len(cores()) < 2 or not os.path.exists("/proc/thread-self/children"):
        raise MeasurementError("it needs two cores, and a kernel with CONFIG_PROC_CHILDREN")
    places = random.sample(cores()[-2:], 2)
    answers, senders = zip(FORK.Pipe(duplex=False), FORK.Pipe(duplex=False), strict=True)
    sides = [
        FORK.Process(target=run_side, args=arguments)
        for arguments in zip((first, second), places, senders, strict=True)
    ]
    for index in random.sample(range(2), 2):
        sides[index].start()
        senders[index].close()
    swap_until_done([side.pid for side in sides if side.pid], list(answers), places)
    results = [answer.recv() for answer in answers]
    for side in sides:
        side.join()
    for result in results:
        if isinstance(result, Failure):
            raise MeasurementError(result.detail, result.label)
    return results[0], results[1]
