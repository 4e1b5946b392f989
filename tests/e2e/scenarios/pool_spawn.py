"""A spawn pool. Leaving the with-block ends its workers with SIGTERM."""

import multiprocessing

from _truth import burn


def work(n):
    burn(0.1)
    return n


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        print(sum(pool.imap_unordered(work, range(4))))
