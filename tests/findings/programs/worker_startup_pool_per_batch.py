"""A new executor is spawned for each batch. Cure: one for all batches."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from common import CURED, crunch

SPAWN = multiprocessing.get_context("spawn")
BATCHES = [[20, 20]] * 10


def main():
    total = 0
    if CURED:
        with ProcessPoolExecutor(2, SPAWN) as executor:
            for batch in BATCHES:
                total += sum(executor.map(crunch, batch))
    else:
        for batch in BATCHES:
            with ProcessPoolExecutor(2, SPAWN) as executor:  # planted: worker_startup
                total += sum(executor.map(crunch, batch))  # planted: worker_startup
    print("RESULT", total)


if __name__ == "__main__":
    main()
