"""Many forked children that each live for 25 ms and leave through os._exit."""

import os

from _truth import hot_spot, scaled

for _ in range(scaled(40)):
    pid = os.fork()
    if pid == 0:
        hot_spot(0.025)
        os._exit(0)
    os.waitpid(pid, 0)
print("done")
