"""Gives known tasks to the kind of pool that is named on the command line."""

import functools
import multiprocessing
import multiprocessing.pool
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

TASK_S = 0.012


def one_by_one():
    time.sleep(TASK_S)


def in_chunks(number):
    time.sleep(TASK_S)


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


@logged
def decorated(left, right):
    time.sleep(TASK_S)


def tiny(number):
    pass


def use_pool(pool):
    results = [pool.apply_async(one_by_one) for _ in range(5)]  # Pool's one_by_one
    for result in results:
        result.get()
    pool.map(in_chunks, range(9), chunksize=4)  # Pool's in_chunks
    list(pool.imap(functools.partial(decorated, 1), range(3)))  # Pool's decorated
    pool.close()
    pool.join()


def use_executor(executor):
    with executor:
        futures = [executor.submit(one_by_one) for _ in range(5)]  # Executor's one_by_one
        for future in futures:
            future.result()
        list(executor.map(in_chunks, range(9), chunksize=4))  # Executor's in_chunks
        with_first = functools.partial(decorated, 1)
        for number in range(3):
            executor.submit(with_first, number).result()  # Executor's decorated


def use_joblib(backend):
    from joblib import Parallel, delayed

    run = Parallel(2, backend=backend, batch_size=2)
    run(delayed(one_by_one)() for _ in range(5))  # joblib's one_by_one
    run(delayed(in_chunks)(number) for number in range(9))  # joblib's in_chunks
    run(delayed(decorated)(1, number) for number in range(3))  # joblib's decorated


def first(stdin):
    one_by_one()
    os.read(stdin, 1)


def second(stdin):
    one_by_one()
    os.read(stdin, 1)


def use_labels():
    """Each labelled task lasts until a line comes."""
    import profpython

    stdin = os.dup(0)
    with profpython.label("first"):
        pool = multiprocessing.get_context("fork").Pool(1)
        pool.apply(first, (stdin,))
    with profpython.label("second"):
        pool.map(second, [stdin])
    pool.apply(decorated, (1, 2))
    pool.close()
    pool.join()


def use_tiny_tasks():
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as executor:
        list(executor.map(tiny, range(3000)))


USES = {
    "Pool": lambda: use_pool(multiprocessing.get_context("fork").Pool(2)),
    "spawned Pool": lambda: use_pool(multiprocessing.get_context("spawn").Pool(2)),
    "ThreadPool": lambda: use_pool(multiprocessing.pool.ThreadPool(2)),
    "ProcessPoolExecutor": lambda: use_executor(ProcessPoolExecutor(2)),
    "ThreadPoolExecutor": lambda: use_executor(ThreadPoolExecutor(2)),
    "joblib": lambda: use_joblib("loky"),
    "threading joblib": lambda: use_joblib("threading"),
    "labels": use_labels,
    "tiny": use_tiny_tasks,
}

if __name__ == "__main__":
    USES[sys.argv[1]]()
