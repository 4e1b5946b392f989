"""cases.py CASE POOL: a program with one fault, or with none.

Unlike the programs beside it, these use fixed amounts of CPU time, so that the cost of a fault is
known on any machine without running its cure.
"""

import concurrent.futures
import hashlib
import multiprocessing
import queue
import subprocess
import sys
import threading
import time

BLOCK = bytes(1 << 21)


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(number * number for number in range(5000))  # in burn


def burn_without_gil(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha512(BLOCK)


def nap(seconds):
    time.sleep(seconds)


def multiply(seconds):
    import numpy as np

    matrix = np.ones((700, 700))
    end = time.process_time() + seconds
    while time.process_time() < end:
        matrix @ matrix  # multiplies


def load_model():
    burn(0.7)  # loads the model


def run_each(workers):
    for worker in workers:
        worker.start()  # starts by hand
    for worker in workers:
        worker.join()  # maps by hand


def run(pool, task, items, count=2, **settings):
    """`pool` is a library, or a start method of multiprocessing."""
    if pool == "joblib":
        import joblib

        joblib.Parallel(count)(joblib.delayed(task)(item) for item in items)  # maps joblib
    elif pool == "executor":
        with concurrent.futures.ProcessPoolExecutor(count, **settings) as executor:
            list(executor.map(task, items))  # maps executor
    elif pool == "threads":
        with concurrent.futures.ThreadPoolExecutor(count) as executor:
            list(executor.map(task, items))  # maps threads
    elif pool in ("Process", "Thread"):
        kind = multiprocessing.Process if pool == "Process" else threading.Thread
        run_each([kind(target=task, args=(item,)) for item in items])
    else:
        with multiprocessing.get_context(pool).Pool(count, **settings) as workers:  # starts pool
            workers.map(task, items, chunksize=1)  # maps pool


def work_for(pool):
    return burn_without_gil if pool in ("threads", "Thread") else burn


def is_by_hand(pool):
    return pool in ("Process", "Thread")


def even(pool):
    seconds = 3.0 if pool == "joblib" else 1.0
    run(pool, work_for(pool), [seconds] * 2 if is_by_hand(pool) else [seconds / 10] * 20)


def serial_with_company(_):
    """A heartbeat, a logger and a progress loop are no workers."""
    records = queue.Queue()

    def beat():
        while True:
            time.sleep(0.002)

    threading.Thread(target=beat, daemon=True).start()
    threading.Thread(target=records.get, daemon=True).start()
    for _ in range(2):
        multiprocessing.get_context("fork").Process(target=nap, args=(600,), daemon=True).start()
    burn(1.0)


def serial_scripts(_):
    for _ in range(12):
        subprocess.run([sys.executable, "-c", "import asyncio"], check=True)


def slow_import(pool):
    run(pool, burn, [0.02] * 8)


def slow_initializer(pool):
    run(pool, burn, [0.02] * 8, initializer=load_model)


def big_arguments(pool):
    rows = [(float(number), str(number)) for number in range(100_000)]
    run(pool, len, [rows] * 40)


def uneven(pool):
    long = 2.5 if pool == "joblib" else 1.2
    run(pool, work_for(pool), [0.1, long] if is_by_hand(pool) else [0.03] * 6 + [long])


def uneven_naps(pool):
    run(pool, nap, [0.2, 0.2, 0.2, 1.5], count=4)


def long_preparation(pool):
    work_for(pool)(2.0 if pool == "joblib" else 1.2)  # prepares
    run(pool, work_for(pool), [0.3] * 2)


def python_threads(pool):
    run(pool, burn, [0.4] * 4, count=4)


def many_workers(pool):
    run(pool, work_for(pool), [0.3] * 8, count=8)


def matrices(pool):
    run(pool, multiply, [2.0] * 2)


def matrices_alone(_):
    multiply(1.5)


if sys.argv[1:2] == ["slow_import"]:
    load_model()  # at the top level

if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
