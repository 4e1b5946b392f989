"""Bursts of a few milliseconds between sleeps. Usage: bursts.py SCALE

Prints the CPU seconds that each function took.
"""

import json
import random
import sys
import time

ROUNDS = 400


def long_burst() -> None:
    for number in range(75_000):
        number *= number


def short_burst() -> None:
    for number in range(25_000):
        number *= number


def rest() -> None:
    # An uneven pause keeps the program from falling into step with a sampler.
    time.sleep(random.uniform(0.002, 0.006))


def main(scale: float) -> None:
    random.seed(0)
    known = {"long_burst": 0.0, "short_burst": 0.0, "rest": 0.0}
    for _ in range(round(ROUNDS * scale)):
        for function in (long_burst, rest, short_burst, rest):
            start = time.thread_time()
            function()
            known[function.__name__] += time.thread_time() - start
    print("RESULT", json.dumps(known))


if __name__ == "__main__":
    main(float(sys.argv[1]))
