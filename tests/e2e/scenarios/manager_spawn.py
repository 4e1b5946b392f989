"""Locks, semaphores and Manager proxies pickled into spawned processes."""

import multiprocessing

from _truth import burn


def work(lock, gate, totals):
    with gate:
        burn(0.15)
    with lock:
        totals["done"] += 1


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager:
        totals = manager.dict(done=0)
        shared = (context.Lock(), context.BoundedSemaphore(2), totals)
        workers = [context.Process(target=work, args=shared) for _ in range(3)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        print(totals["done"])
