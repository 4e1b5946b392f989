"""Works under a new, deep stack all the time. Usage: random_stacks.py SECONDS

Prints when it ended.
"""

import random
import sys
import time

DEPTH = 500


def descend(depth: int) -> int:
    """Each level calls from one of four lines, so no two stacks share more than their start."""
    if depth == 0:
        return sum(range(20_000))
    way = random.getrandbits(2)
    if way == 0:
        return descend(depth - 1)
    if way == 1:
        return descend(depth - 1) + 1
    if way == 2:
        return descend(depth - 1) + 2
    return descend(depth - 1) + 3


if __name__ == "__main__":
    while time.process_time() < float(sys.argv[1]):
        descend(DEPTH)
    print("RESULT", time.monotonic())
