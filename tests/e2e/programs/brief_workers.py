"""Workers that do next to nothing. Prints the kernel's figure for the CPU time of the whole run."""

import concurrent.futures
import multiprocessing
import os
import resource
import signal

from _cases import fork, run_case, spawn, wait
from profpython._runtime import mark

LARGE_BYTES = 200_000_000


def nothing(*_):
    pass


def hoard():
    """Leaves the kernel much memory to free."""
    data = b"x" * LARGE_BYTES
    os._exit(len(data) % 2)


def hoard_until_killed():
    _data = b"x" * LARGE_BYTES
    os.kill(os.getpid(), signal.SIGKILL)


def forks(count):
    for _ in range(int(count)):
        wait(fork(nothing))


def forks_of_a_large_parent():
    _data = b"x" * LARGE_BYTES
    forks(50)


def spawned():
    for _ in range(5):
        wait(spawn("hoard"))


def killed():
    for _ in range(5):
        wait(fork(hoard_until_killed))


def join_the_run(joined):
    """A mark returns once the run knows of this process."""
    mark()
    joined.release()


def terminated_pools():
    _data = b"x" * LARGE_BYTES
    context = multiprocessing.get_context("fork")
    joined = context.Semaphore(0)
    for _ in range(10):
        with context.Pool(4, join_the_run, (joined,)) as pool:
            for _ in range(4):
                joined.acquire()
            pool.map(nothing, range(4))


def each_kind(method, count):
    """Starts `count` workers of each kind."""
    context = multiprocessing.get_context(method)
    pool = context.Pool(1, maxtasksperchild=1)
    pool.map(nothing, range(int(count)), chunksize=1)
    pool.close()
    pool.join()
    for _ in range(int(count)):
        process = context.Process(target=nothing)
        process.start()
        process.join()
        with concurrent.futures.ProcessPoolExecutor(1, context) as executor:
            executor.submit(nothing).result()


if __name__ == "__main__":
    run_case(globals())
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(sum(usage.ru_utime + usage.ru_stime for usage in usages), flush=True)
    os._exit(0)
