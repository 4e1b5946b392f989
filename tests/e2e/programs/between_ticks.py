"""Works in step with the kernel's clock tick, and sleeps whenever one comes."""

import time

CLOCK_MONOTONIC_COARSE = 6
TICK_S = time.clock_getres(CLOCK_MONOTONIC_COARSE)


def bytecode():
    total = 0
    for number in range(2000):
        total += number * number % 7


def phase():
    return time.monotonic() / TICK_S % 1


end = time.thread_time() + 0.6
while time.thread_time() < end:
    time.sleep((1.1 - phase()) * TICK_S)
    while 0.1 < phase() < 0.6:
        bytecode()
