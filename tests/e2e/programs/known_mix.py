"""known_mix.py in_root|in_worker CASE [ARGUMENT]: work and waits whose kind is known.

`work SECONDS` does that much work of each kind, and prints the kernel's share of each.
`share_the_gil` prints how long two threads waited; with an argument it ends when stdin is closed.
"""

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

from _cases import run_case

# Linux's CPUCLOCK_PROF and CPUCLOCK_VIRT, for the calling thread.
THREAD_TICKS_CLOCK, THREAD_USER_TICKS_CLOCK = -4, -3
kernel_shares = {}


def ticks_s():
    """In all, and outside the kernel. getrusage would rescale them over the thread's whole life."""
    return time.clock_gettime(THREAD_TICKS_CLOCK), time.clock_gettime(THREAD_USER_TICKS_CLOCK)


def repeat(seconds, function, *arguments):
    all_before, user_before = ticks_s()
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        function(*arguments)
    all_after, user_after = ticks_s()
    kernel_shares[function.__name__] = 1 - (user_after - user_before) / max(
        all_after - all_before, 1e-9
    )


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
    for number in range(1_000_000):
        total += number


def queued_s():
    with open("/proc/thread-self/schedstat") as file:
        return int(file.read().split()[1]) / 1e9


def contend(blocked, goes_on):
    """Adds the time that the thread neither ran nor waited for a core."""
    before = time.monotonic() - time.thread_time() - queued_s()
    while goes_on():
        contender()
    blocked.append(time.monotonic() - time.thread_time() - queued_s() - before)


def sleeper(is_held):
    sys.stdin.read() if is_held else time.sleep(2)


def share_the_gil(is_held=False):
    blocked = []
    sleeping = threading.Thread(target=sleeper, args=[is_held])
    threads = [threading.Thread(target=contend, args=[blocked, sleeping.is_alive]) for _ in "ab"]
    if is_held:
        print(flush=True)
    for thread in (sleeping, *threads):
        thread.start()
    for thread in threads:
        thread.join()
    print(sum(blocked), flush=True)


def work(seconds):
    seconds = float(seconds)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import numpy

    repeat(seconds, bytecode)
    repeat(seconds, fibonacci, 22)
    # The call is known for Python's once a sample has found __init__, which can take dozens.
    repeat(1.5 * seconds, instances)
    repeat(seconds, matrix_product, numpy.ones((64, 4000)), numpy.ones((4000, 64)))
    repeat(seconds, digest, bytes(2**22))
    repeat(seconds, regular_expression, re.compile(r"(\w+)\s(\w+)!"), "many words " * 20_000)
    repeat(seconds, random_bytes, os.open("/dev/urandom", os.O_RDONLY), bytearray(2**20))
    repeat(seconds, long_read)
    repeat(seconds, page_faults)
    cycles = [[] for _ in range(300_000)]
    for cycle in cycles:
        cycle.append(cycle)
    repeat(seconds, collection)
    print(json.dumps(kernel_shares), flush=True)


def in_worker(case, *arguments):
    worker = multiprocessing.get_context("spawn").Process(target=globals()[case], args=arguments)
    worker.start()
    worker.join()


def in_root(case, *arguments):
    globals()[case](*arguments)


if __name__ == "__main__":
    run_case(globals())
