"""Work at the bottom of 10,000 frames."""

import sys
import threading

from _truth import record, spin


def outermost():
    descend(10_000)


def descend(levels):
    return descend(levels - 1) if levels else innermost()


def innermost():
    used = spin(0.25)
    for name in ("outermost", "descend", "innermost"):
        record(name, used)


sys.setrecursionlimit(11_000)
threading.stack_size(64 << 20)  # Python 3.10 recurses in C too.
threading.Thread(target=outermost).start()
