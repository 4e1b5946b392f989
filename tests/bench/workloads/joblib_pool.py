"""Short tasks in joblib's default pool of spawned workers. Usage: joblib_pool.py SCALE"""

import sys

from joblib import Parallel, delayed

WORKERS = 2
TASKS = 80


def add_squares(steps: int) -> int:
    total = 0
    for number in range(steps):
        total += number * number
    return total


def main(scale: float) -> None:
    tasks = (delayed(add_squares)(200_000) for _ in range(round(TASKS * scale)))
    print("RESULT", sum(Parallel(n_jobs=WORKERS)(tasks)))


if __name__ == "__main__":
    main(float(sys.argv[1]))
