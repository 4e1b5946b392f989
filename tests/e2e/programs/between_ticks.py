"""Works in step with the kernel's clock tick, and sleeps whenever one comes.

With "after_kernel", the last tick that saw it was in a system call, and no signal says otherwise.
"""

import os
import signal
import sys
import time

CLOCK_MONOTONIC_COARSE = 6
TICK_S = time.clock_getres(CLOCK_MONOTONIC_COARSE)


def bytecode():
    total = 0
    for number in range(2000):
        total += number * number % 7


def phase():
    return time.monotonic() / TICK_S % 1


if "after_kernel" in sys.argv:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    noise = os.urandom(20_000_000)

end = time.thread_time() + 0.6
while time.thread_time() < end:
    time.sleep((1.1 - phase()) * TICK_S)
    while 0.1 < phase() < 0.6:
        bytecode()
