"""Each task is sent the whole table. Cure: send an index into the table that workers inherit."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from common import CURED, crunch

ROWS = [(float(number), str(number)) for number in range(100_000)]


def summarize(start, rows=ROWS):
    return crunch(15) + sum(len(name) for _, name in rows[start : start + 100])


def main():
    columns = [range(36)] if CURED else [range(36), [ROWS] * 36]
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(2, fork) as executor:  # planted: serialization
        print("RESULT", sum(executor.map(summarize, *columns)))  # planted: serialization


if __name__ == "__main__":
    main()
