"""Short bursts between sleeps, as in a server. The CPU time belongs to work, not to rest."""

import time

from _truth import record, scaled, spin


def work():
    return spin(0.003)


def rest():
    time.sleep(0.006)


lengths = []
for _ in range(scaled(240)):
    lengths.append(work())
    rest()
for seconds in lengths:
    record("work", seconds)
print("done")
