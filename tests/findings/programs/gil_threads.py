"""Four threads run a simulation each. Cure: processes."""

import multiprocessing
import threading

from common import CURED


def simulate(state, results):
    for _ in range(3_500_000):  # planted: gil
        state = (state * 1103515245 + 12345) % 2147483648  # planted: gil
    results.put(state)


if __name__ == "__main__":
    results = multiprocessing.SimpleQueue()
    worker_class = multiprocessing.Process if CURED else threading.Thread
    workers = [worker_class(target=simulate, args=(seed, results)) for seed in range(4)]
    for worker in workers:
        worker.start()  # planted: gil
    for worker in workers:
        worker.join()
    print("RESULT", sum(results.get() for _ in workers))
