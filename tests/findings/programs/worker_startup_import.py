"""Spawned workers rebuild an index that only the main program uses. Cure: keep it out of them."""

import multiprocessing

from common import CURED, crunch


def build_index():
    return crunch(900)  # planted: worker_startup


if __name__ == "__main__" or not CURED:
    INDEX = build_index()  # planted: worker_startup


def score(document):
    return document + crunch(50)


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        print("RESULT", INDEX + sum(pool.map(score, range(16))))
