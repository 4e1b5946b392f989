"""Work whose kind is known. With "worker", a spawned process does it. Prints what it measured."""

import gc
import hashlib
import json
import mmap
import multiprocessing
import os
import re
import sys
import threading
import time

# One sample may stand for 50 ms on a crowded machine, or 100 ms where the host stalls the core.
SECONDS = 1
# Linux's CPUCLOCK_PROF and CPUCLOCK_VIRT, for the calling thread.
THREAD_TICKS_CLOCK, THREAD_USER_TICKS_CLOCK = -4, -3
kernel_shares = {}


def ticks_s():
    """In all, and outside the kernel. getrusage would rescale them over the thread's whole life."""
    return time.clock_gettime(THREAD_TICKS_CLOCK), time.clock_gettime(THREAD_USER_TICKS_CLOCK)


def repeat(function, *arguments, seconds=SECONDS):
    all_before, user_before = ticks_s()
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        function(*arguments)
    all_after, user_after = ticks_s()
    kernel_shares[function.__name__] = 1 - (user_after - user_before) / (all_after - all_before)


def bytecode():
    total = 0
    for number in range(200_000):
        total += number * number % 7


def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


class Point:
    def __init__(self, x):
        self.x = x


def instances():
    for number in range(50_000):
        Point(number)


def matrix_product(wide, tall):
    """The result is small, since a large one would be a mapping, and add page faults."""
    return wide @ tall


def digest(data):
    return hashlib.sha256(data).digest()


def regular_expression(pattern, text):
    return pattern.search(text)


def random_bytes(descriptor, buffer):
    return os.readv(descriptor, [buffer])


def long_read():
    return os.urandom(2**26)


def page_faults():
    with mmap.mmap(-1, 2**22) as pages:
        pages[::4096] = bytes(2**10)


def collection():
    gc.collect()


def contender():
    total = 0
    for number in range(6_000_000):
        total += number


def queued_s():
    with open("/proc/thread-self/schedstat") as file:
        return int(file.read().split()[1]) / 1e9


def contend(blocked):
    """Adds the time that the thread neither ran nor waited for a core."""
    before = time.monotonic() - time.thread_time() - queued_s()
    contender()
    blocked.append(time.monotonic() - time.thread_time() - queued_s() - before)


def sleeper():
    time.sleep(1)


def work():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import numpy

    repeat(bytecode)
    repeat(fibonacci, 22)
    # The call is known for Python's once a sample has found __init__, which can take dozens.
    repeat(instances, seconds=1.5)
    repeat(matrix_product, numpy.ones((64, 4000)), numpy.ones((4000, 64)))
    repeat(digest, bytes(2**22))
    repeat(regular_expression, re.compile(r"(\w+)\s(\w+)!"), "many words " * 20_000)
    repeat(random_bytes, os.open("/dev/urandom", os.O_RDONLY), bytearray(2**20))
    repeat(long_read)
    repeat(page_faults)
    cycles = [[] for _ in range(300_000)]
    for cycle in cycles:
        cycle.append(cycle)
    repeat(collection)

    blocked = []
    threads = [threading.Thread(target=contend, args=[blocked]) for _ in range(2)]
    threads.append(threading.Thread(target=sleeper))
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    print(
        json.dumps({"kernel_shares": kernel_shares, "contenders_blocked_s": sum(blocked)}),
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1] == "worker":
        worker = multiprocessing.get_context("spawn").Process(target=work)
        worker.start()
        worker.join()
    else:
        work()
