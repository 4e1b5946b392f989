"""A single script: a library call, a loop of its own, and a sleep."""

import time
from copy import deepcopy


def count(limit):
    total = 0
    for number in range(limit):
        total += number % 7
    return total


rows = [[n] for n in range(5000)]
while time.thread_time() < 0.6:
    deepcopy(rows)
while time.thread_time() < 0.8:
    count(100_000)
time.sleep(0.3)
