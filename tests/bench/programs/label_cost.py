"""Prints the nanoseconds that each use of the module adds to a loop. Usage: label_cost.py COUNT"""

import json
import sys
import time
import timeit
from collections.abc import Callable

import profpython

USES = {
    'with label("x")': ('with label("x"): pass', "pass"),
    "with a label made earlier": ("with made: pass", "pass"),
    "a decorated call": ("decorated()", "plain()"),
}
USES_PER_PAUSE = 1000


def plain() -> None:
    pass


def nanoseconds(statement: str, count: int, clock: Callable[[], float] = time.thread_time) -> float:
    label = profpython.label
    names = {"label": label, "made": label("x"), "decorated": label("x")(plain), **globals()}
    return timeit.timeit(statement, timer=clock, number=count, globals=names) / count * 1e9


count = int(sys.argv[1])
costs = {
    name: nanoseconds(use, count) - nanoseconds(bare, count) for name, (use, bare) in USES.items()
}
pauses = "profpython.pause(); profpython.resume()"
costs["pause() or resume()"] = (
    nanoseconds(pauses, count // USES_PER_PAUSE + 1, time.perf_counter) / 2
)
print("RESULT", json.dumps(costs))
