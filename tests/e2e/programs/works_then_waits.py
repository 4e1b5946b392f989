"""A child works, and then both wait for stdin to close."""

import sys

from _cases import spawn, wait
from _truth import burn


def child_work():
    burn(0.2)


if sys.argv[1:]:
    child_work()
    print("worked", flush=True)
    sys.stdin.read()
else:
    wait(spawn("child"))
