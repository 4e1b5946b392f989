"""Tasks of microseconds are sent one by one. Cure: chunks."""

import multiprocessing

from common import CURED


def checksum(number):
    return sum(divmod(number, base)[1] for base in range(2, 100))


if __name__ == "__main__":
    size = 1000 if CURED else 1
    with multiprocessing.Pool(2) as pool:
        sums = pool.map(checksum, range(40_000), chunksize=size)  # planted: serialization
    print("RESULT", sum(sums))
