"""Prints what can be seen of locks, in the ways of using them that a stamp could disturb."""

import _thread
import multiprocessing
import signal
import threading


def attempt(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except (RuntimeError, TypeError, ValueError, InterruptedError) as error:
        return repr(error)


def interrupt(number, frame):
    with threading.Lock():
        raise InterruptedError


class Subclass(_thread.RLock):
    __slots__ = ("note",)


def count(lock, total):
    for _ in range(2000):
        with lock:
            total[0] += 1


for make in (threading.Lock, threading.RLock, Subclass, multiprocessing.Lock):
    lock = make()
    print(lock.acquire == lock.__enter__, lock.acquire.__name__, lock.acquire.__doc__)
    print(attempt(lock.release), attempt(lock.acquire, 1, 2, 3), attempt(lock.acquire, wrong=1))
    print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.002))
    lock, total = make(), [0]
    threads = [threading.Thread(target=count, args=(lock, total)) for _ in range(3)]
    with lock:
        for thread in threads:
            thread.start()
    for thread in threads:
        thread.join()
    print(total)

signal.signal(signal.SIGALRM, interrupt)
held = threading.Lock()
held.acquire()


def wait_for_alarm():
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    while not held.acquire(timeout=0.1):
        pass


print(attempt(wait_for_alarm), held.locked(), held.release(), held.locked())
