"""A secondary thread forks many times while another allocates, and each child starts a thread.

The last child works on the forking thread, whose kernel id has changed.
"""

import os
import threading
import warnings

from _truth import hot_spot

CHILDREN = 40


def allocate():
    while not done.wait(0.001):
        [bytes(600) for _ in range(200)]


def child(turn):
    extra = threading.Thread(target=bytearray, args=(1 << 20,))
    extra.start()
    extra.join()
    if turn == CHILDREN - 1:
        hot_spot()
    os._exit(turn)


def forker():
    for turn in range(CHILDREN):
        pid = os.fork() or child(turn)
        statuses.append(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    done.set()


warnings.simplefilter("ignore", DeprecationWarning)  # Its text holds a pid.
statuses, done = [], threading.Event()
threads = [threading.Thread(target=job) for job in (allocate, forker)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print("all children finished:", statuses == list(range(CHILDREN)))
