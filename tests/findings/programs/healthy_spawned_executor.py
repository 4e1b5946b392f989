"""Spawned workers whose start is small beside their work."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor, as_completed

from common import crunch

if __name__ == "__main__":
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        futures = [executor.submit(crunch, 120) for _ in range(36)]
        print("RESULT", sum(future.result() for future in as_completed(futures)))
