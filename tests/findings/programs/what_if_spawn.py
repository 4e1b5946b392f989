"""Spawned workers that are slow to start, for tasks that wait."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from common import crunch, options


def load_schema():
    crunch(200)


def export(table):
    time.sleep(0.25)
    return table


if __name__ == "__main__":
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options(workers=2).workers, spawn, load_schema) as executor:
        print("RESULT", sum(executor.map(export, range(16))))
