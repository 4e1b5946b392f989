"""Work at the bottom of 10,000 frames."""

import sys
import threading

from _truth import burn


def outermost():
    descend(10_000)


def descend(levels):
    return descend(levels - 1) if levels else innermost()


def innermost():
    for _ in range(2):
        burn(0.15, ["outermost", "descend", "innermost"])


sys.setrecursionlimit(11_000)
threading.stack_size(64 << 20)  # Python 3.10 recurses in C too.
threading.Thread(target=outermost).start()
