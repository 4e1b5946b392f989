"""Waits in the way that its argument names, until it is killed. Run by a stock python."""

import asyncio
import contextlib
import ctypes
import multiprocessing
import sys
import threading
import time

LONG_S = 3600


def start(target, *arguments, name=None):
    threading.Thread(target=target, args=arguments, name=name, daemon=True).start()


def enter(lock):
    with lock:
        pass


def hold(lock, name):
    with lock:
        start(enter, lock, name=f"after_{name}")
        time.sleep(LONG_S)


def acquire_after_block(lock):
    """The block leaves its `__exit__` behind in the frame, and that must not count."""
    with lock, contextlib.nullcontext(), contextlib.nullcontext():
        pass
    with contextlib.nullcontext():
        start(acquire, lock)
        time.sleep(LONG_S)


def acquire(lock):
    lock.acquire()
    start(enter, lock, name="after_acquire")
    time.sleep(LONG_S)


def lend(condition, is_inside):
    with condition:
        is_inside.set()
        condition.wait()


def holders():
    start(hold, threading.Lock(), "lock", name="lock")
    start(hold, threading.RLock(), "rlock", name="rlock")
    start(hold, multiprocessing.get_context("fork").Lock(), "shared", name="shared")
    start(acquire_after_block, threading.Lock())
    condition, is_inside = threading.Condition(threading.Lock()), threading.Event()
    start(lend, condition, is_inside, name="lender")
    is_inside.wait()
    start(hold, condition, "condition", name="condition")
    time.sleep(LONG_S)


def tick():
    while True:
        time.sleep(0.01)


def keeps_gil():
    start(tick, name="tick")
    ctypes.PyDLL(None).pause()


async def nap():
    await asyncio.sleep(LONG_S)


async def naps():
    await asyncio.gather(*(nap() for _ in range(3)))


def tasks():
    asyncio.run(naps())


print("ready", flush=True)
globals()[sys.argv[1]]()
