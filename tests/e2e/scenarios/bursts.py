"""Short bursts between sleeps, as in a server. The CPU time belongs to work, not to rest."""

import time

from _truth import record, spin


def work():
    return spin(0.003)


def rest():
    time.sleep(0.006)


working = 0.0
while working < 0.7:
    working += work()
    rest()
record("work", working)
print("done")
