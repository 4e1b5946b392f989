"""A serial start, then a pool. --prepare and --solve make those functions so many times as fast."""

import multiprocessing

from common import crunch, options

OPTIONS = options(workers=2, prepare=1, solve=1)


def prepare():
    crunch(600 // OPTIONS.prepare)
    return range(24)


def solve(problem):
    crunch(96 // OPTIONS.solve)
    return problem


if __name__ == "__main__":
    problems = prepare()
    with multiprocessing.Pool(OPTIONS.workers) as pool:
        print("RESULT", sum(pool.map(solve, problems, chunksize=1)))
