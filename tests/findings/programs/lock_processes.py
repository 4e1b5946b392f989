"""Processes compute inside the lock of a shared total. Cure: compute outside it."""

from multiprocessing import Lock, Process, RawValue

from common import CURED, crunch


def accumulate(total, lock):
    for _ in range(25):
        if CURED:
            part = crunch(40)
            with lock:
                total.value += part
        else:
            with lock:  # planted: lock
                total.value += crunch(40)  # planted: lock


if __name__ == "__main__":
    total, lock = RawValue("q"), Lock()
    workers = [Process(target=accumulate, args=(total, lock)) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print("RESULT", total.value)
