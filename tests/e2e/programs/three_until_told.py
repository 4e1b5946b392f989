"""A root, a forked child and a spawned child, which all work until their input ends."""

import select
import sys
import time

from _cases import fork, spawn, wait
from _truth import record


def work():
    while not select.select([sys.stdin], [], [], 0)[0]:
        sum(range(100_000))
    record(sys._getframe(1).f_code.co_name, time.thread_time())


def in_root():
    work()


def in_forked_child():
    work()


def in_spawned_child():
    work()


if sys.argv[1:]:
    in_spawned_child()
else:
    children = fork(in_forked_child), spawn("child")
    print(flush=True)
    in_root()
    sys.exit(max(map(wait, children)))
