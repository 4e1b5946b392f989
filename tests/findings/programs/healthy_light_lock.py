"""Processes that hold a lock only to add to a total."""

from multiprocessing import Process, Value

from common import crunch


def count(total):
    for _ in range(320):
        part = crunch(5)
        with total.get_lock():
            total.value += part


if __name__ == "__main__":
    total = Value("q")
    counters = [Process(target=count, args=(total,)) for _ in range(2)]
    for counter in counters:
        counter.start()
    for counter in counters:
        counter.join()
    print("RESULT", total.value)
