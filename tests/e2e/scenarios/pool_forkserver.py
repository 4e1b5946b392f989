"""A forkserver pool. Leaving the with-block ends its workers with SIGTERM."""

import multiprocessing

from _truth import burn


def work(n):
    burn(0.1)
    return n


if __name__ == "__main__":
    context = multiprocessing.get_context("forkserver")
    # Without the barrier, one worker could do all tasks before the other has started.
    with context.Pool(2, context.Barrier(2).wait) as pool:
        print(sum(pool.imap_unordered(work, range(4))))
