"""Times the freeing of small objects while others live. Usage: frees.py LIVE_COUNT

The objects that are freed lie scattered among the living ones, as in a heap that has seen use.
"""

import json
import statistics
import sys
import time

FREED_COUNT = 100_000
ROUNDS = 25
LARGE = 1 << 40


def main(live_count: int) -> None:
    stride = max(1, live_count // FREED_COUNT)
    live = [LARGE + number for number in range(live_count)]
    costs_ns = []
    for _ in range(ROUNDS):
        freed = live[::stride]
        live[::stride] = [number + 1 for number in freed]
        count = len(freed)
        start_ns = time.thread_time_ns()
        freed.clear()
        costs_ns.append((time.thread_time_ns() - start_ns) / count)
    print("RESULT", json.dumps(statistics.median(costs_ns)))


if __name__ == "__main__":
    main(int(sys.argv[1]))
