"""A pool that keeps both cores busy."""

from multiprocessing import Pool

from common import crunch

if __name__ == "__main__":
    with Pool(2) as pool:
        print("RESULT", sum(pool.imap_unordered(crunch, [60, 90, 40, 50] * 14)))
