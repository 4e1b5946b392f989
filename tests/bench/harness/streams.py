"""Runs measurements on every core at once: one stream of jobs pinned to each.

A job's whole process tree shares its one core, so a profiler pays for all the CPU time that it
uses, in whichever process. Jobs are shuffled, so that a slow minute falls on all series alike.
"""

import multiprocessing
import os
import random
import sys
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from harness.failures import Failure, attempt

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

FORK = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Series(Generic[T]):
    """A measurement to repeat. It is called with the number of the repeat."""

    measure: Callable[[int], T]
    repeats: int


class Board:
    """The state that streams share. They inherit it by fork, so none of it is pickled."""

    current: "Board"

    def __init__(self, series: list[Series[Any]]) -> None:
        self.series = series
        self.has_failed = FORK.Array("b", len(series), lock=False)
        self.is_over = FORK.Value("b", False, lock=False)
        self.streams_started = FORK.Value("i", 0)


def cores() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def pin_stream() -> None:
    started = Board.current.streams_started
    with started.get_lock():
        os.sched_setaffinity(0, [cores()[started.value]])
        started.value += 1


def run_job(index: int, repeat: int) -> Any:
    board = Board.current
    if board.has_failed[index]:
        return None
    result = attempt(lambda: board.series[index].measure(repeat))
    if isinstance(result, Failure):
        board.has_failed[index] = True
    return result


def keep_core_busy() -> None:
    parent = os.getppid()
    while not Board.current.is_over.value and os.getppid() == parent:
        sum(range(10_000))


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{done}/{total}" if done < total else "\r\033[K", end="", file=sys.stderr)
        sys.stderr.flush()


def run_series(series: Mapping[Key, Series[T]]) -> dict[Key, list[T] | Failure]:
    """The results of each series, or its first failure, after which it is not repeated."""
    keys = list(series)
    jobs = [(index, n) for index, key in enumerate(keys) for n in range(series[key].repeats)]
    random.shuffle(jobs)
    results: dict[Key, list[T]] = {key: [] for key in keys}
    failures: dict[Key, Failure] = {}

    Board.current = Board(list(series.values()))
    pool = ProcessPoolExecutor(len(cores()), FORK, initializer=pin_stream)
    try:
        futures = {pool.submit(run_job, *job): keys[job[0]] for job in jobs}
        for _ in cores()[1:]:
            pool.submit(keep_core_busy)
        for done, future in enumerate(as_completed(futures), start=1):
            result = future.result()
            if isinstance(result, Failure):
                failures[futures[future]] = result
            elif result is not None:
                results[futures[future]].append(result)
            show_progress(done, len(jobs))
    finally:
        Board.current.is_over.value = True
        pool.shutdown(cancel_futures=True)
    return {key: failures.get(key, results[key]) for key in keys}
