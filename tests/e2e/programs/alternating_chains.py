"""Two call chains that take turns as fast as they can, in the same stack memory."""

import signal
import sys
import time


def a1():
    a2()


def a2():
    a3()


def a3():
    pass


def b1():
    b2()


def b2():
    b3()


def b3():
    pass


def alternate():
    while time.thread_time() < 0.7:
        for _ in range(5000):
            a1()
            b1()


if sys.argv[1] == "handled":
    signal.signal(signal.SIGURG, print)
elif sys.argv[1] == "blocked":
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])
alternate()
