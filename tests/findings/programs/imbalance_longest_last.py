"""The largest file is handed out last. Cure: the largest first."""

from multiprocessing import Pool

from common import CURED, crunch


def compress(size):
    return crunch(size)


if __name__ == "__main__":
    sizes = [100] * 14 + [1400]
    if CURED:
        sizes.sort(reverse=True)
    with Pool(2) as pool:
        print("RESULT", sum(pool.map(compress, sizes, chunksize=1)))  # planted: imbalance
