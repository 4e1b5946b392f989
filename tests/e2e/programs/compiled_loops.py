"""Loops for CPython's JIT. They run in turn until stdin is closed."""

import select
import sys
import zlib

DATA = bytes(range(256)) * 200


def arithmetic(count):
    x = y = 0.5
    for _ in range(count):  # arithmetic
        a = x + 0.25
        x = (a * a - y * y + 0.1) * (a * y - 0.3) * (a - y * 0.2) * (y + a * 0.1) * 0.01
        y = x + 0.5


def nested(count):
    while count > 0:
        count -= 1000
        x = 0.5
        for _ in range(1000):  # inner
            x = x * 0.3 + 0.2


def calling(count):
    for number in range(count):
        if number % 1000 == 0:
            zlib.compress(DATA)  # call


print(flush=True)
while not select.select([sys.stdin], [], [], 0)[0]:
    for work in (arithmetic, nested, calling):
        work(100_000)
