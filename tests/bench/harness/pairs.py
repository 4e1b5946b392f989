"""Runs two process trees at the same time, so that both suffer the same noise.

A virtual core's speed changes by tens of percent within a second. So each tree has one core, and
the two swap cores every few milliseconds. On one shared core the noise would cancel too, but each
run would last twice as long, and whatever a profiler does by the wall clock would count twice.
"""

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import TypeVar

from harness import kernel
from harness.failures import Failure, MeasurementError, attempt
from harness.streams import FORK, cores

T = TypeVar("T")

TURN_S = 0.005
# Moving takes time from the trees, so those of many threads get longer turns.
TURN_PER_MOVE = 10


class Trees:
    """The threads of two process trees. Listing them at each turn would take too long, so it looks
    only at the ids that the kernel has given out since the last one."""

    def __init__(self, roots: list[int], last_id: int) -> None:
        self.threads = [{root} for root in roots]
        self._last_id = last_id
        self._unseen: list[int] = []

    def _adopt(self, task_id: int) -> bool:
        creator = kernel.creator_of(task_id)
        for threads in self.threads:
            if creator in threads:
                threads.add(task_id)
        return creator is not None

    def _find_new(self) -> None:
        # An id is given out a moment before its task appears, so each gets a second look.
        for task_id in self._unseen:
            self._adopt(task_id)
        new_ids = kernel.task_ids_after(self._last_id)
        self._unseen = [task_id for task_id in new_ids if not self._adopt(task_id)]
        self._last_id = new_ids[-1] if new_ids else self._last_id

    def move(self, places: list[int]) -> None:
        self._find_new()
        # The tree that moves first finds its new core still taken, so chance picks it.
        for index in random.sample(range(2), 2):
            for thread in list(self.threads[index]):
                try:
                    os.sched_setaffinity(thread, [places[index]])
                except ProcessLookupError:
                    self.threads[index].remove(thread)


@contextlib.contextmanager
def ahead_of_others() -> Iterator[None]:
    """Keeps the trees from interrupting a swap, if the caller has the right to."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def swap_until_done(trees: Trees, answers: list[Connection], places: list[int]) -> None:
    """One core is often much faster, so a turn that ran long is made up for in the next."""
    turn_s = TURN_S
    lead_s = 0.0  # How much longer the trees have been in their present places than in the others.
    swapped_s = time.perf_counter()
    while not all(answer.poll() for answer in answers):
        time.sleep(max(0, turn_s / 2 - lead_s))
        now_s, start_cpu_s = time.perf_counter(), time.thread_time()
        lead_s, swapped_s = -(lead_s + now_s - swapped_s), now_s
        places.reverse()
        trees.move(places)
        turn_s = max(TURN_S, TURN_PER_MOVE * (time.thread_time() - start_cpu_s))


def run_side(measure: Callable[[], T], core: int, answer: Connection) -> None:
    os.sched_setaffinity(0, [core])
    answer.send(attempt(measure))


def run_pair(first: Callable[[], T], second: Callable[[], T]) -> tuple[T, T]:
    """Calls each in a process of its own. Chance decides which starts first, and where."""
    if len(cores()) < 2:
        raise MeasurementError("it needs two cores")
    places = random.sample(cores()[-2:], 2)
    answers, senders = zip(FORK.Pipe(duplex=False), FORK.Pipe(duplex=False), strict=True)
    sides = [
        FORK.Process(target=run_side, args=arguments)
        for arguments in zip((first, second), places, senders, strict=True)
    ]
    order = random.sample(range(2), 2)
    for index in order:
        sides[index].start()
        senders[index].close()
    pids = [side.pid for side in sides if side.pid]
    with ahead_of_others():
        swap_until_done(Trees(pids, last_id=pids[order[0]]), list(answers), places)
    results = [answer.recv() for answer in answers]
    for side in sides:
        side.join()
    for result in results:
        if isinstance(result, Failure):
            raise MeasurementError(result.detail, result.label)
    return results[0], results[1]
