"""Compiles, runs and frees functions. The name of each ends with that of the one it calls."""

import itertools
import sys
import time

from _truth import spin


def red():
    spin(0.0005)


def green():
    spin(0.0005)


def blue():
    spin(0.0005)


def churn(seconds, padding=""):
    end = time.thread_time() + seconds
    for turn, callee in enumerate(itertools.cycle((red, green, blue))):
        name = f"made_{padding}{turn}_{callee.__name__}"
        space = {"callee": callee}
        exec(f"def {name}():\n    callee()\n", space)
        space.pop(name)()
        if time.thread_time() > end:
            return


if __name__ == "__main__":
    churn(0.5, padding="x" * int(sys.argv[1]))
    print("done")
