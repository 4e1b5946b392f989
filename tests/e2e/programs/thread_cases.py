"""Threads that are short, many, native or in another interpreter."""

import ctypes
import os
import sys
import threading
import time

from _cases import run_case
from _truth import burn, hot_spot, piece_s, scaled


def run_threads(count, target, *arguments):
    threads = [threading.Thread(target=target, args=arguments) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def one_after_another(count, seconds):
    for _ in range(scaled(int(count))):
        run_threads(1, hot_spot, float(seconds))


def nap():
    start = time.monotonic()
    time.sleep(1)
    return time.monotonic() - start


def brief_naps():
    def brief_nap():
        start = time.monotonic()
        time.sleep(0.003)
        naps.append(time.monotonic() - start)

    naps = []
    run_threads(1, hot_spot, 0.05)
    for _ in range(300):
        run_threads(1, brief_nap)
    print(sum(naps))


def hundred():
    def job():
        barrier.wait()
        naps.append(nap())
        barrier.wait()
        with one_at_a_time:
            hot_spot(0.008)
        barrier.wait()

    barrier, one_at_a_time, naps = threading.Barrier(100), threading.Lock(), []
    run_threads(100, job)
    print(sum(naps))


def hundred_held():
    def held_thread():
        closed.wait()

    closed = threading.Event()
    for _ in range(100):
        threading.Thread(target=held_thread).start()
    print(flush=True)
    sys.stdin.read()
    closed.set()


def native():
    """The thread runs no Python: it spins on a lock that is held."""
    libc = ctypes.CDLL(None)
    lock, thread, clock = ctypes.c_int(), ctypes.c_ulong(), ctypes.c_int()
    libc.pthread_spin_init(ctypes.byref(lock), 0)
    libc.pthread_spin_lock(ctypes.byref(lock))
    libc.pthread_create(ctypes.byref(thread), None, libc.pthread_spin_lock, ctypes.byref(lock))
    libc.pthread_getcpuclockid(thread, ctypes.byref(clock))
    while (used := time.clock_gettime(clock.value)) < piece_s(0.3):
        time.sleep(0.01)
    libc.pthread_spin_unlock(ctypes.byref(lock))
    libc.pthread_join(thread, None)
    print(used)


def subinterpreter():
    interpreters = __import__(
        "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters"
    )
    folder = os.path.dirname(__file__)
    code = f"import sys; sys.path.append({folder!r}); import _truth; _truth.hot_spot(0.3)"

    def job():
        interpreter = interpreters.create()
        print(interpreters.run_string(interpreter, code))
        interpreters.destroy(interpreter)

    run_threads(1, job)


def in_parallel():
    def work():
        burn(0.15)

    run_threads(3, work)
    print(sys._is_gil_enabled())


run_case(globals())
