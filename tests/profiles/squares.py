"""The program of the plain saved profiles."""

import multiprocessing
import time


def sum_squares(limit):
    total = 0
    for number in range(limit):
        total += number * number
    return total


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        print(sum(pool.map(sum_squares, [4_000_000] * 4)))
    time.sleep(0.3)
