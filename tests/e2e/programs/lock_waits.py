"""Leaves a thread in each kind of wait for a lock, and prints which threads there are.

Each waits in a function named after its case. A line on stdin lets some of them go, and the end of
stdin ends the program.
"""

import concurrent.futures
import contextlib
import json
import multiprocessing
import multiprocessing.pool
import os
import queue
import signal
import sys
import threading
import warnings

warnings.simplefilter("ignore", DeprecationWarning)  # It forks beside threads on purpose.
forking = multiprocessing.get_context("fork")
ids = {"main": (os.getpid(), threading.get_native_id())}
never = threading.Event()
go = threading.Event()
lifeline, lifeline_end = os.pipe()


def start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    ids[function.__name__] = (os.getpid(), thread.native_id)
    return thread


def fork(function):
    if (pid := os.fork()) == 0:
        os.close(lifeline_end)
        threading.Thread(target=lambda: (os.read(lifeline, 1), os._exit(0))).start()
        function()
    ids[function.__name__] = (pid, pid)
    return pid


lock, recursive, spare = threading.Lock(), threading.RLock(), threading.Lock()
shared, shared_recursive, orphaned = forking.Lock(), forking.RLock(), forking.Lock()
has_taken = threading.Event()


def holder():
    spare.acquire()
    with lock, recursive, recursive, shared, shared_recursive:
        has_taken.set()
        go.wait()
    never.wait()


def killed_holder():
    orphaned.acquire()
    os.kill(os.getpid(), signal.SIGKILL)


def for_lock():
    with lock:
        assert not lock.acquire(blocking=False)
        never.wait()


def for_recursive_lock():
    recursive.acquire()


def for_shared_lock():
    with shared:
        never.wait()


def for_shared_recursive_lock():
    shared_recursive.acquire()


def for_orphaned_lock():
    orphaned.acquire()


def for_lock_across_fork():
    spare.acquire()


def for_lock_of_forker():
    forkers.acquire()


def forker():
    start(for_lock_of_forker)
    threading.Event().wait()


def for_own_lock():
    own = threading.Lock()
    own.acquire()
    own.acquire()


def for_timeout():
    spare.acquire(timeout=3600)


def for_condition(condition):
    with condition:
        condition.wait()


def for_shared_condition():
    for_condition(forking.Condition())


def for_event():
    go.wait()


def for_shared_event():
    forking.Event().wait()


def for_semaphore():
    threading.Semaphore(0).acquire()


def for_shared_semaphore():
    forking.Semaphore(0).acquire()


def for_barrier():
    threading.Barrier(2).wait()


def for_item():
    queue.Queue().get()


def for_simple_item():
    simple.get()


def for_simple_item_too():
    simple.get()


def for_simple_item_after_a_try():
    tried.get()


def for_room():
    full = queue.Queue(1)
    full.put(1)
    full.put(2)


def for_shared_room():
    full_queue.put(2)


def for_future():
    concurrent.futures.Future().result()


def for_any_future():
    concurrent.futures.wait([concurrent.futures.Future()])


def for_pool_result():
    with multiprocessing.pool.ThreadPool(1) as pool:
        pool.apply_async(never.wait).get()


def for_thread():
    holding.join()


holding = start(holder)
has_taken.wait()
os.waitpid(fork(killed_holder), 0)
forkers = threading.Lock()
with forkers:
    children = [fork(forker)]
children += [fork(for_lock_across_fork), fork(for_shared_recursive_lock)]
simple, tried = queue.SimpleQueue(), queue.SimpleQueue()
with contextlib.suppress(queue.Empty):
    tried.get_nowait()
full_queue = forking.Queue(1)
full_queue.put(1)
start(for_condition, threading.Condition())
for name, case in list(globals().items()):
    if name.startswith("for_") and name not in ids and case is not for_lock_of_forker:
        start(case)

print(json.dumps(ids), flush=True)
for _ in sys.stdin:
    go.set()
os.close(lifeline_end)
for child in children:
    os.waitpid(child, 0)
os._exit(0)
