"""A root, a forked child and a spawned child, each of which works in a function of its own."""

import sys

from _cases import fork, spawn, wait
from _truth import burn


def in_root():
    burn(0.12)


def in_forked_child():
    burn(0.12)


def in_spawned_child():
    burn(0.12)


if sys.argv[1:]:
    in_spawned_child()
else:
    in_root()
    print(wait(fork(in_forked_child)), wait(spawn("child")))
